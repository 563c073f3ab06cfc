#include "compare/diff/box.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "core/text.hpp"

namespace ferry::comparison {

Indices strides_of(const Shape& shape) {
  Indices strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

Indices coordinates_of(std::size_t index, const Shape& shape) {
  Indices coordinates(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    coordinates[axis] = index % shape[axis];
  return coordinates;
}

Box whole(const Shape& shape) {
  Box box;
  for (const std::size_t extent : shape) box.push_back({0, extent - 1});
  return box;
}

std::size_t volume(const Box& box) {
  std::size_t count = 1;
  for (const Interval& side : box) count *= side.last - side.first + 1;
  return count;
}

bool holds(const Box& box, const Indices& coordinates) {
  return std::ranges::equal(box, coordinates, [](const Interval& side, std::size_t coordinate) {
    return side.first <= coordinate && coordinate <= side.last;
  });
}

std::size_t row_length(const Shape& shape) {
  std::size_t length = 1;
  for (const std::size_t extent : shape) length = extent > 1 ? extent : length;
  return length;
}

Indices divisors(std::size_t number) {
  Indices found;
  for (auto low = static_cast<std::size_t>(std::sqrt(number)); low > 1; --low) {
    if (number % low != 0) continue;
    found.push_back(low);
    if (low * low != number) found.push_back(number / low);
  }
  return found;
}

Indices spread(std::size_t size, std::size_t most) {
  const std::size_t count = std::min(size, most);
  std::mt19937_64 random(size);
  Indices picks;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = i * size / count;
    picks.push_back(first + random() % ((i + 1) * size / count - first));
  }
  return picks;
}

Box bounds(const Bitmap& bits, const Shape& shape) {
  Box box;
  Bitmap inner;
  const Bitmap* left = &bits;
  for (const std::size_t stride : strides_of(shape)) {
    const Interval side{left->find(true, 0, left->size()) / stride,
                        left->find_last(0, left->size()) / stride};
    box.push_back(side);
    inner = left->fold(true, side.first * stride, (side.last + 1) * stride, stride);
    left = &inner;
  }
  return box;
}

std::optional<Box> bounds_within(const Bitmap& bits, const Shape& shape, const Box& box) {
  const Indices strides = strides_of(shape);
  std::optional<Box> found;
  Indices at;
  for (const Interval& side : box) at.push_back(side.first);
  for (bool has_more = true; has_more;) {
    const std::size_t row = std::inner_product(at.begin(), at.end() - 1, strides.begin(), 0UL);
    const std::size_t end = row + box.back().last + 1;
    if (const std::size_t first = bits.find(true, row + box.back().first, end); first != end) {
      if (!found) found.emplace(box.size(), Interval{SIZE_MAX, 0});
      for (std::size_t axis = 0; axis < box.size(); ++axis) {
        const bool is_last = axis + 1 == box.size();
        Interval& side = (*found)[axis];
        side.first = std::min(side.first, is_last ? first - row : at[axis]);
        side.last = std::max(side.last, is_last ? bits.find_last(first, end) - row : at[axis]);
      }
    }
    has_more = false;
    for (std::size_t axis = box.size() - 1; !has_more && axis-- > 0;) {
      has_more = at[axis] < box[axis].last;
      at[axis] = has_more ? at[axis] + 1 : box[axis].first;
    }
  }
  return found;
}

std::size_t columns_to_draw(const Shape& shape) {
  std::size_t columns = 1;
  for (std::size_t axis = shape.size(); axis-- > 0 && columns <= 4;) {
    if (axis == 0 && columns > 1) break;
    columns *= shape[axis];
  }
  return columns;
}

std::string step_name(std::size_t axis, const Shape& shape) {
  if (shape.size() != 2) return shape.size() < 2 ? "element" : "slice";
  return axis == 0 ? "row" : "column";
}

std::string of_axis(std::size_t axis, const Shape& shape) {
  return shape.size() > 2 ? fmt::format(" of axis {}", axis) : "";
}

std::string format_place(std::size_t index, const Shape& shape) {
  if (shape.size() < 2) return std::to_string(index);
  return fmt::format("[{}]", fmt::join(coordinates_of(index, shape), ", "));
}

std::string describe(const Box& box, const Shape& shape) {
  std::vector<std::string> sides;
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    const auto [first, last] = box[axis];
    if (last - first + 1 == shape[axis]) continue;
    const std::string name = step_name(axis, shape);
    sides.push_back((first == last ? fmt::format("{} {}", name, first)
                                   : fmt::format("{}s {} to {}", name, first, last)) +
                    of_axis(axis, shape));
  }
  return join(sides);
}

}  // namespace ferry::comparison
