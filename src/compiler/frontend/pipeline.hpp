#pragma once

#include "compiler/passes/passes.hpp"

namespace ferry::compiler {

/// Runs all the passes of the device's side, including LLVM's optimisations.
Pass compile_device_side;

/// Returns the pass of that name, or null. Tests use it to run one pass at a time.
Pass* pass_named(llvm::StringRef name);

}  // namespace ferry::compiler
