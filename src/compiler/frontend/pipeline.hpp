#pragma once

#include "compiler/passes/passes.hpp"

namespace ferry::compiler {

/// All the passes of the device's side, and LLVM's optimisations after them.
Pass compile_device_side;

/// For tests of one pass at a time. Null if there is none of that name.
Pass* pass_named(llvm::StringRef name);

}  // namespace ferry::compiler
