#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::source {

struct Include {
  std::string name;
  bool is_quoted;
  std::size_t offset;  ///< Where the name starts in the text.
};

struct Includes {
  std::vector<Include> found;
  /// Some header is named in a way that only a preprocessor can follow, such as by a macro.
  bool computed = false;
};

/// Every header that `text` could include or ask about, those under a false #if too.
Includes find_includes(std::string_view text);

/// Makes a compiler call the next line line 1 of `name`.
std::string line_directive(std::string_view name);

/// Makes a compiler fail with `message`.
std::string error_directive(std::string_view message);

/// Returns "name:line" for a line of `text` that follows a line_directive(), and nothing otherwise.
std::optional<std::string> presumed_place(std::string_view text, std::size_t line);

/// The #define for "NAME" or "NAME=VALUE". Refuses text that would reach past that one line.
std::string define_directive(std::string_view definition);

}  // namespace ferry::source
