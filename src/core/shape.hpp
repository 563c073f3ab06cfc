#pragma once

#include <ferry/shape.hpp>

namespace ferry {

/// With no negative number. Refuses axes that do not name each of the shape's once.
Axes checked_axes(const Shape& shape, const Axes& axes);

}  // namespace ferry
