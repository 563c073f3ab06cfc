#pragma once

#include "compiler/passes/passes.hpp"

namespace ferry::compiler {

Pass widen;
/// Runs last of all the passes, after LLVM's optimisations.
Pass take_turns;

}  // namespace ferry::compiler
