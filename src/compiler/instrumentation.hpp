#pragma once

#include "compiler/steps.hpp"

// How a checked build's host code is made to call the functions in sdk/cuda/hooks/.
namespace ferry::compiler {

Words checked_flags(bool is_clang, bool is_c);
/// Returns the linker flag that redirects calls of the C library, such as memcpy, to the hooks.
std::string wrap_flag();

/// Gives hidden visibility to a checked object's instances of the C++ library's templates. They are
/// instrumented, so if Ferry's own library used them, the checker would see its own accesses.
void hide_library_templates(std::string& object);

/// Gathers a unit's text and the copies of its headers in `file`, which goes into the object. A
/// finding then quotes what was compiled, wherever the program is run.
void gather_sources(const Translation& translation, const std::filesystem::path& file);
/// Returns code that embeds `file` in the object, to be appended to a C or C++ source.
std::string code_that_embeds(const std::filesystem::path& file);

}  // namespace ferry::compiler
