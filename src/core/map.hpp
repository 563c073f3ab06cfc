#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/bitmap.hpp"

namespace ferry {

/// A small picture of where a row-major array is in some `state`, after a line that explains it.
/// Even one marked element shows.
std::vector<std::string> draw_map(const Bitmap& marked, std::size_t columns,
                                  std::string_view state);

}  // namespace ferry
