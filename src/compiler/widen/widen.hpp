#pragma once

#include "compiler/passes/passes.hpp"

namespace ferry::compiler {

Pass widen;
/// This comes last of all.
Pass take_turns;

}  // namespace ferry::compiler
