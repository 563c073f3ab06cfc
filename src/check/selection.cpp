#include "check/selection.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <charconv>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry::check {
namespace {

/// Parses an inclusive range such as "3", "3-7" or "3-".
executor::BlockRange parse_range(const std::string& text, const char* things, std::uint64_t least) {
  if (text.empty()) return {};
  const char* const end = text.data() + text.size();
  std::uint64_t first = 0;
  std::from_chars_result read = std::from_chars(text.data(), end, first);
  std::uint64_t last = first;
  if (read.ec == std::errc() && *read.ptr == '-') {
    last = UINT64_MAX - 1;
    if (++read.ptr != end) read = std::from_chars(read.ptr, end, last);
  }
  if (read.ec != std::errc() || read.ptr != end || first < least || last < first ||
      last == UINT64_MAX) {
    refuse(fmt::format("\"{}\" is no range of {}", text, things),
           fmt::format("Write one as 3, 3-7 or 3-. They count from {}.", least));
  }
  return {first, last + 1};
}

/// Splits a list of names at its commas, except those between a template's arguments.
std::vector<std::string> parse_names(const std::string& text) {
  std::vector<std::string> names;
  for (const std::string& piece : split(text, ',')) {
    const bool is_open = !names.empty() && std::ranges::count(names.back(), '<') >
                                               std::ranges::count(names.back(), '>');
    is_open ? void(names.back() += "," + piece) : names.push_back(piece);
  }
  return names;
}

}  // namespace

Selection Selection::parse(const std::string& kernels, const std::string& launches,
                           const std::string& blocks) {
  return {parse_names(kernels), parse_range(launches, "launches", 1),
          parse_range(blocks, "blocks", 0)};
}

bool Selection::has_kernel(const std::string& name) const {
  const std::string bare = name.substr(0, name.find('<'));
  const std::string unqualified = bare.substr(bare.rfind(':') + 1);
  return kernels.empty() || std::ranges::any_of(kernels, [&](const std::string& pattern) {
           return std::ranges::any_of(std::array{&name, &bare, &unqualified},
                                      [&](const std::string* form) {
                                        return fnmatch(pattern.c_str(), form->c_str(), 0) == 0;
                                      });
         });
}

executor::BlockRange Selection::blocks_of(const std::string& kernel, std::uint64_t ordinal) const {
  const bool is_chosen = has_kernel(kernel) && ordinal >= launches.first && ordinal < launches.last;
  return is_chosen ? blocks : executor::BlockRange{0, 0};
}

}  // namespace ferry::check
