#pragma once

#include "check/checker.hpp"

namespace ferry::cudart {

/// Null unless the program is a checked build, or embeds the checker.
check::Checker* checker();

/// Hands in the report from the handler of a signal that is about to end the program.
void report_before_crash();
/// Hands in the report before the program is ended for using a feature that Ferry lacks. Returns
/// the exit status that the report calls for, if any.
std::optional<int> report_unsupported();

}  // namespace ferry::cudart
