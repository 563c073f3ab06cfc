#include "backends/opencl/log.hpp"

#include <algorithm>
#include <charconv>

#include "core/arithmetic.hpp"
#include "core/files.hpp"
#include "source/directives.hpp"

namespace ferry::backend::opencl {
namespace {

/// What the compiler read under the name `file`, or nothing if that is not one of Ferry's copies.
std::string text_of(std::string_view file, const Source& source) {
  if (file == "<kernel>") return source.text;
  const auto holds_it = [&](const std::string& dir) { return file.starts_with(dir + "/"); };
  std::error_code ignored;
  const bool is_copy = std::ranges::any_of(source.include_dirs, holds_it) &&
                       std::filesystem::is_regular_file(file, ignored);
  return is_copy ? read_file(file, gib) : "";
}

/// Restores the user's file and line in one message, which starts with "file:line:".
std::string restore(std::string_view message, const Source& source) {
  constexpr std::string_view lead = "In file included from ";
  const std::size_t start = message.starts_with(lead) ? lead.size() : 0;
  const std::size_t colon = message.find(':');
  if (colon == std::string_view::npos) return std::string(message);
  std::size_t line = 0;
  const char* const rest = std::from_chars(message.begin() + colon + 1, message.end(), line).ptr;
  const auto place = line == 0 ? std::nullopt
                               : source::presumed_place(
                                     text_of(message.substr(start, colon - start), source), line);
  if (!place) return std::string(message);
  return std::string(message.substr(0, start)).append(*place).append(rest, message.end());
}

}  // namespace

std::string with_users_lines(std::string_view log, const Source& source) {
  std::string restored;
  while (!log.empty()) {
    const std::size_t length = std::min(log.find('\n'), log.size() - 1) + 1;
    restored += restore(log.substr(0, length), source);
    log.remove_prefix(length);
  }
  return restored;
}

}  // namespace ferry::backend::opencl
