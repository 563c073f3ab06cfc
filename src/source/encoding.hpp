#pragma once

#include <string>
#include <string_view>

namespace ferry::source {

/// Source text as a compiler wants it, from the bytes that an editor saved: UTF-16 and GBK
/// become UTF-8, a byte-order mark goes, and lines end in \n. Other 8-bit encodings pass through.
/// Refuses bytes that are not text, calling them `name`.
std::string decode(std::string_view bytes, std::string_view name);

struct Character {
  char32_t code;
  std::string_view bytes;
};

/// Of UTF-8 text that is not empty. A byte that starts no valid sequence is taken for Latin-1.
Character first_character(std::string_view text);
bool is_ascii(std::string_view text);

}  // namespace ferry::source
