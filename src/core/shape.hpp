#pragma once

#include <ferry/shape.hpp>

namespace ferry {

/// With no negative number. Refuses axes that do not name each of the shape's once.
Axes checked_axes(const Shape& shape, const Axes& axes);

/// The same, for a list that may leave axes out.
Axes checked_subset(const Shape& shape, const Axes& axes);

/// How many elements lie between two indices of `axis`.
std::size_t stride_of(const Shape& shape, std::size_t axis);

}  // namespace ferry
