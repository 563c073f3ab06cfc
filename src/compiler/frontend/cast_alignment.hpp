#pragma once

#include <clang/AST/ASTConsumer.h>

#include <memory>

namespace ferry::compiler {

/// Makes each access through a pointer or reference cast require the alignment of the type that it
/// was cast to, as nvcc does.
std::unique_ptr<clang::ASTConsumer> make_cast_aligner();

}  // namespace ferry::compiler
