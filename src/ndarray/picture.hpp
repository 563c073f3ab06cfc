#pragma once

#include <string>

#include "ndarray/array_pair.hpp"

namespace ferry {

/// A PNG of got, expected and their difference, side by side. A pixel that stands for many elements
/// shows a wrong one if it has any. The arrays are equally large, and not empty.
std::string draw_picture(const ArrayPair& pair);

}  // namespace ferry
