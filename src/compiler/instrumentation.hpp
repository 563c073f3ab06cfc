#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "compiler/rewrite.hpp"

// How a compiler is made to call the functions in sdk/cuda/device/.
namespace ferry::compiler {

/// For optimised code whose warps keep in step through volatile.
std::vector<std::string> lockstep_flags(bool is_clang);
std::vector<std::string> checked_flags(bool is_clang, bool is_c);
/// For the linker.
std::vector<std::string> wrap_flags(Build build);

/// Gathers a unit's text and the copies of its headers in `file`, and returns the code that puts
/// that into the object. A finding then quotes what was compiled, wherever the program is run.
std::string embed_sources(const std::string& text, const std::vector<std::string>& include_dirs,
                          const std::filesystem::path& file);

}  // namespace ferry::compiler
