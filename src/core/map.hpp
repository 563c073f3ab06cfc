#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/bitmap.hpp"

namespace ferry {

/// Draws a small text map of the marked elements of a row-major array, after a legend that calls
/// them `state`. Even a single marked element is visible.
std::vector<std::string> draw_map(const Bitmap& marked, std::size_t columns,
                                  std::string_view state);

}  // namespace ferry
