#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::source {

struct Includes {
  std::vector<std::string> names;
  /// Some header is named by a macro, so `names` may lack it.
  bool computed = false;
};

/// Every header that `text` could include or ask about. It errs on the safe side: includes under
/// a false #if or in a comment count too.
Includes find_includes(std::string_view text);

/// Makes a compiler call the next line line 1 of `name`.
std::string line_directive(std::string_view name);

/// "name:line" for a line of `text` that follows a line_directive(), else nothing.
std::optional<std::string> presumed_place(std::string_view text, std::size_t line);

/// The #define for "NAME" or "NAME=VALUE". Refuses text that would reach past that one line.
std::string define_directive(std::string_view definition);

}  // namespace ferry::source
