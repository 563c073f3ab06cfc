#pragma once

#include <string>
#include <string_view>

namespace ferry::source {

/// Source text as a compiler wants it, from the bytes that an editor saved: UTF-16 becomes UTF-8,
/// a byte-order mark goes, and lines end in \n. Other 8-bit encodings pass through.
/// Refuses bytes that are not text, calling them `name`.
std::string decode(std::string_view bytes, std::string_view name);

}  // namespace ferry::source
