#pragma once

#include <string>
#include <string_view>

namespace ferry::source {

/// Source text from the bytes that an editor saved. A file with a byte-order mark becomes UTF-8,
/// and any other keeps its bytes. Lines end in \n, as a compiler would read them.
/// Refuses bytes that are not text, calling them `name`.
std::string decode(std::string_view bytes, std::string_view name);

}  // namespace ferry::source
