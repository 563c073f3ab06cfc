#pragma once

#include "compiler/translation.hpp"

// Helpers that CudaCompiler and HostCompiler share.
namespace ferry::compiler {

using Words = std::vector<std::string>;

constexpr std::size_t max_preprocessed_bytes = std::size_t{256} << 20;

Words operator+(Words words, const Words& more);

/// Throws the error that a failed tool's log calls for: Error::Kind::unsupported for a feature that
/// is out of scope, Error::Kind::system for a full disk, or else Error::Kind::compile with
/// `failure` and the log.
[[noreturn]] void fail_step(const std::string& log, std::string_view failure);
std::string failure_of(const Translation& translation);

void require_small_headers(const Words& headers, const std::filesystem::path& source);
void require_flags_fit(const Translation& translation, Build build);

/// Where to look for the translation's headers.
Words include_flags(const Translation& translation);

/// Returns the real paths of `headers`, except Ferry's and those in the folder of `source`.
Words without_own_headers(const Words& headers, const std::filesystem::path& source);

}  // namespace ferry::compiler
