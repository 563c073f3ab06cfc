#pragma once

#include "check/checker.hpp"

namespace ferry::cudart {

/// Null unless the program is a checked build.
check::Checker* checker();

/// From the handler of a signal that is about to end the program.
void report_before_crash();

}  // namespace ferry::cudart
