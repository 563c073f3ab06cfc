#pragma once

#include <llvm/ADT/StringMap.h>

#include <string>

namespace clang {
class DiagnosticsEngine;
class Preprocessor;
}  // namespace clang

// Where clang is stricter than nvcc about ordinary programs, these bring it round as it parses.
namespace ferry::compiler {

/// Silences what clang alone makes an error, such as narrowing in braces.
void soften_diagnostics(clang::DiagnosticsEngine& diagnostics);

/// nvcc passes over a `#pragma unroll` that is not before a loop. Here they are all passed over.
void ignore_unroll_pragmas(clang::Preprocessor& preprocessor);

/// What has a price, and so is allowed only once a source has failed without it.
struct SecondTry {
  /// nvcc lets a __host__ __device__ function call the wrong side's, unless that side uses it.
  /// Clang does so only for an inline function, which is lost to other files.
  bool inlines_two_sided_functions = false;
  /// nvcc lets the host name a __device__ function without calling it, as in decltype. So each
  /// becomes the host's too, and a real call has to be looked for afterwards.
  bool shows_device_functions = false;
  /// g++ takes `int a[n] = {0}`, and clang does not. These texts, by their files' names, lack such
  /// initializers, and so are right only if every local variable starts as zeros.
  llvm::StringMap<std::string> edited_files;
};

/// For the compilation on the calling thread.
extern thread_local SecondTry second_try;

}  // namespace ferry::compiler
