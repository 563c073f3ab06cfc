#pragma once

#include <filesystem>
#include <string>
#include <vector>

// The headers that a compiler finds by itself, and that a Unit therefore does not read.
namespace ferry::source {

/// Splits a list such as CPATH's, in which an empty part means the working directory.
std::vector<std::string> folders_in(std::string_view list);

/// Returns whether this is a CUDA or Cambricon toolkit's include folder, which would hide the SDK's
/// headers, or the SDK's own, which is searched anyway.
bool is_toolkit_folder(const std::filesystem::path& folder);
/// A file of a CUDA toolkit, by whatever link it is reached.
bool is_toolkit_header(const std::filesystem::path& file);

/// Returns CPATH and similar variables as NAME=VALUE, with any toolkit's folder removed.
std::vector<std::string> search_variables();

/// The files that a compiler has listed under -MD, but for those in `own_folders`.
std::vector<std::string> read_dependencies(const std::filesystem::path& rule,
                                           const std::vector<std::string>& own_folders);

}  // namespace ferry::source
