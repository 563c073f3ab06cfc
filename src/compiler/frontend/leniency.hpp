#pragma once

#include <llvm/ADT/StringMap.h>

#include <set>
#include <string>

namespace clang {
class Diagnostic;
class DiagnosticsEngine;
class Preprocessor;
}  // namespace clang

// Makes clang accept ordinary programs that nvcc accepts and clang would reject.
namespace ferry::compiler {

/// Silences what clang alone makes an error, such as narrowing in braces.
void soften_diagnostics(clang::DiagnosticsEngine& diagnostics);

/// Ignores every `#pragma unroll`. nvcc ignores one that is not before a loop, which clang rejects.
void ignore_unroll_pragmas(clang::Preprocessor& preprocessor);

struct EditedFile {
  std::string text;
  /// The offsets in `text` at which clang needs a `template` keyword, as in `a.template get<0>()`.
  /// nvcc does not require it in device code.
  std::set<std::size_t> template_keywords{};

  std::string result() const;
};

/// Notes a missing `template`, if that is what the diagnostic comes from.
void find_missing_keyword(const clang::Diagnostic& diagnostic);

/// Workarounds that have a cost, and so are turned on only after a source has failed without them.
struct SecondTry {
  /// nvcc lets a __host__ __device__ function call a function that exists on only one side, unless
  /// the other side uses the caller. Clang allows that only in an inline function, so this makes
  /// such callers inline, at the cost that other files cannot link to them.
  bool inlines_two_sided_functions = false;
  /// nvcc lets host code name a __device__ function without calling it, as in decltype. This makes
  /// each such function __host__ too, so real calls from the host have to be looked for afterwards.
  bool shows_device_functions = false;
  /// g++ takes `int a[n] = {0}`, and clang does not. Such an initializer is taken out, which is
  /// right only if every local variable starts as zeros.
  bool zeroes_locals = false;
  /// Edited copies of source files, by file name. The first try finds the edits to make.
  llvm::StringMap<EditedFile> edited_files;
  bool has_begun = false;
};

/// The workarounds for the compilation that runs on the calling thread.
extern thread_local SecondTry second_try;

/// Lets inline PTX name a special register with one %.
void accept_names_in_ptx(clang::Preprocessor& preprocessor);

}  // namespace ferry::compiler
