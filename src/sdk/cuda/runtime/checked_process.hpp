#pragma once

#include "check/checker.hpp"

namespace ferry::cudart {

/// Null unless the program is a checked build, or embeds the checker.
check::Checker* checker();

/// From the handler of a signal that is about to end the program.
void report_before_crash();
/// Before the program is ended for what Ferry lacks. Returns the status for its findings, if any.
std::optional<int> report_unsupported();

}  // namespace ferry::cudart
