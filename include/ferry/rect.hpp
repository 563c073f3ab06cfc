#pragma once

#include <ferry/size.hpp>
#include <optional>

namespace ferry {

/// A strided copy of `height` rows of `width` elements. A pitch is the number of elements from the
/// start of one row to the start of the next, and 0 stands for `width`.
struct Rect {
  Size width;
  Size height;
  Size to_pitch = 0;
  Size from_pitch = 0;
};

/// A copy that is given no Rect copies all of the elements.
using MaybeRect = std::optional<Rect>;

}  // namespace ferry
