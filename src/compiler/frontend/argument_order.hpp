#pragma once

#include <clang/AST/ASTConsumer.h>

#include <memory>

namespace ferry::compiler {

/// Has the user's host code evaluate arguments from the last to the first, as g++ does under nvcc
/// on x86-64. C++ leaves the order open, but `make_float2(rand(), rand())` shows it.
std::unique_ptr<clang::ASTConsumer> make_argument_reverser();

}  // namespace ferry::compiler
