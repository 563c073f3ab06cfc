#pragma once

#include <memory>

namespace clang {
class ASTConsumer;
class DiagnosticsEngine;
class Preprocessor;
}  // namespace clang

// Where clang is stricter than nvcc about ordinary programs, or folds what a GPU defines, these
// bring it round.
namespace ferry::compiler {

/// Silences what clang alone makes an error, such as narrowing in braces.
void soften_diagnostics(clang::DiagnosticsEngine& diagnostics);

/// nvcc passes over a `#pragma unroll` that is not before a loop. Here they are all passed over.
void ignore_unroll_pragmas(clang::Preprocessor& preprocessor);

/// nvcc lets a __host__ __device__ function call the wrong side's, unless that side uses it. Clang
/// does so only for an inline function, so while this is set, they all are on the calling thread.
extern thread_local bool makes_two_sided_functions_inline;

/// Gives a constant's shift by too many bits the GPU's value, before clang can fold it.
std::unique_ptr<clang::ASTConsumer> make_shift_mender();
/// For the host's side, where nvcc does not look into device code. That may use what is declared
/// for the device only under __CUDA_ARCH__.
std::unique_ptr<clang::ASTConsumer> make_device_body_skipper();

}  // namespace ferry::compiler
