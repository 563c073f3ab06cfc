#pragma once

#include "compiler/passes/ir.hpp"

namespace ferry::compiler {

/// Runs `finish` on the module with `settings`, and on a copy of it without checks, and links the
/// two. Each kernel's record then points to its unchecked copy, and both use the same variables.
void compile_both_forms(Module& module, const Settings& settings, Pass* finish);

}  // namespace ferry::compiler
