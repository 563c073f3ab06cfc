#pragma once

#include <ferry/compare.hpp>
#include <string>
#include <vector>

#include "core/bitmap.hpp"

// Places in a row-major array, and words for them.
namespace ferry::comparison {

using Indices = std::vector<std::size_t>;
using Box = std::vector<Interval>;

Indices strides_of(const Shape& shape);
Indices coordinates_of(std::size_t index, const Shape& shape);
Box whole(const Shape& shape);
std::size_t volume(const Box& box);
bool holds(const Box& box, const Indices& coordinates);

/// The extent of the last axis that has more than one element.
std::size_t row_length(const Shape& shape);
/// Lists the divisors other than 1 and the number itself, those nearest its square root first.
Indices divisors(std::size_t number);
/// Picks up to `most` indices, one from each equal part of [0, size). Their spacing is irregular,
/// since a fixed stride could alias with the rows.
Indices spread(std::size_t size, std::size_t most);

/// Returns the smallest box that holds every set bit. At least one bit must be set.
Box bounds(const Bitmap& bits, const Shape& shape);
/// Like bounds(), for the set bits within `box`. Returns nothing if there are none.
std::optional<Box> bounds_within(const Bitmap& bits, const Shape& shape, const Box& box);

/// How long a row is in a drawing. Short innermost axes, such as channels, join the next.
std::size_t columns_to_draw(const Shape& shape);

/// What a step along an axis is called: "element", "row", "column" or "slice".
std::string step_name(std::size_t axis, const Shape& shape);
/// Returns text such as " of axis 2", or an empty string if step_name() already identifies the
/// axis.
std::string of_axis(std::size_t axis, const Shape& shape);
/// "7", "[3, 17]"
std::string format_place(std::size_t index, const Shape& shape);
/// "rows 992 to 999, column 0". Empty for the whole array.
std::string describe(const Box& box, const Shape& shape);

}  // namespace ferry::comparison
