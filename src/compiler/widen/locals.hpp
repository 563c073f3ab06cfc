#pragma once

#include "compiler/widen/operations.hpp"

namespace ferry::compiler {

/// Turns each memcpy and memset that is short, or that involves a local variable, into loads and
/// stores, which can be widened.
void split_copies(Function& function);

/// Makes each of the variables 32 times as large, and has a thread use the part of its `lane`.
void give_each_lane_its_locals(Function& function, ArrayRef<AllocaInst*> variables, Value& lane);

}  // namespace ferry::compiler
