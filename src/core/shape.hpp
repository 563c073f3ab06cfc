#pragma once

#include <ferry/shape.hpp>

namespace ferry {

/// Returns `axes` with negative numbers resolved. Refuses a list that does not name each of the
/// shape's axes exactly once.
Axes checked_axes(const Shape& shape, const Axes& axes);

/// Like checked_axes, for a list that may leave axes out.
Axes checked_subset(const Shape& shape, const Axes& axes);

/// Returns the distance, in elements, between consecutive indices of `axis`.
std::size_t stride_of(const Shape& shape, std::size_t axis);

}  // namespace ferry
