#pragma once

#include <clang/AST/ASTConsumer.h>

#include <memory>
#include <vector>

#include "compiler/frontend/side.hpp"

namespace ferry::compiler {

/// Returns consumers that rewrite each declaration's syntax tree to mean what it does under nvcc.
/// They have to run before clang's code generator.
std::vector<std::unique_ptr<clang::ASTConsumer>> make_menders(Side side);

}  // namespace ferry::compiler
