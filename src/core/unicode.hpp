#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ferry {

/// Converts between two of iconv's encodings. Gives nothing if `bytes` are not valid in `from`.
std::optional<std::string> transcode(std::string_view bytes, const char* from, const char* to);

/// Makes any bytes safe for a terminal: U+FFFD replaces what is not UTF-8, and a space replaces
/// each control character but the tab and the line feed.
std::string printable(std::string_view bytes);

}  // namespace ferry
