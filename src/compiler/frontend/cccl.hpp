#pragma once

#include <llvm/ADT/StringRef.h>

namespace clang {
class Preprocessor;
}

namespace ferry::compiler {

/// Returns whether the path is in the copy of CCCL (Thrust, CUB and libcu++) that comes with Ferry.
bool is_cccl_header(llvm::StringRef path);

/// Changes two macros inside CCCL's headers. It hides __NVCC__, so that they use their code for
/// clang, and keeps __CUDA_ARCH__ below Hopper's, so that they need none of Hopper's features.
void adapt_macros_for_cccl(clang::Preprocessor& preprocessor);

}  // namespace ferry::compiler
