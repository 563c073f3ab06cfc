#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace peers {

/// Whether it runs and exits with 0. Its standard output is dropped.
bool succeeds(std::vector<std::string> command, std::size_t* peak_bytes = nullptr);
/// Throws unless it succeeds, and returns its peak of resident memory.
std::size_t require_success(const std::vector<std::string>& command);

/// A new folder, which the caller removes.
std::filesystem::path make_scratch_folder();

}  // namespace peers
