#include "core/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"

namespace ferry {
namespace {

[[noreturn]] void refuse_axes(const Shape& shape, const Axes& axes, const std::string& reason) {
  refuse(fmt::format("the axes {} do not fit {}: {}", to_string(axes), to_string(shape), reason),
         shape.empty()
             ? ""
             : fmt::format("Its axes are 0 to {}, and each may be named once.", shape.size() - 1));
}

}  // namespace

void detail::refuse_rank() {
  refuse(fmt::format("an array has at most {} axes", max_rank),
         "Leave out the axes of extent 1, and merge those that stay together.");
}

Axes checked_axes(const Shape& shape, const Axes& axes) {
  if (axes.size() != shape.size()) {
    refuse_axes(shape, axes, fmt::format("its rank is {}, and not {}", shape.size(), axes.size()));
  }
  return checked_subset(shape, axes);
}

Axes checked_subset(const Shape& shape, const Axes& axes) {
  const auto rank = static_cast<std::int64_t>(shape.size());
  Axes checked;
  for (const std::int64_t given : axes) {
    if (given < -rank || given >= rank)
      refuse_axes(shape, axes, fmt::format("it has no axis {}", given));
    const std::int64_t axis = given < 0 ? given + rank : given;
    if (std::ranges::count(checked, axis) != 0)
      refuse_axes(shape, axes, fmt::format("axis {} is repeated", axis));
    checked.push_back(axis);
  }
  return checked;
}

std::size_t stride_of(const Shape& shape, std::size_t axis) {
  return std::accumulate(shape.begin() + std::min(axis + 1, shape.size()), shape.end(),
                         std::size_t{1}, std::multiplies());
}

std::size_t element_count(const Shape& shape) {
  if (std::ranges::count(shape, 0U) != 0) return 0;
  std::size_t count = 1;
  for (const std::size_t extent : shape) {
    if (__builtin_mul_overflow(count, extent, &count)) {
      refuse(fmt::format("the shape {} overflows 64 bits", to_string(shape)));
    }
  }
  return count;
}

Shape permuted(const Shape& shape, const Axes& axes) {
  Shape result;
  for (const std::int64_t axis : checked_axes(shape, axes)) result.push_back(shape[Size(axis)]);
  return result;
}

std::string to_string(const Shape& shape) {
  return shape.empty() ? "a scalar" : fmt::format("{}", fmt::join(shape, " x "));
}

std::string to_string(const Axes& axes) {
  return axes.empty() ? "(none)" : fmt::format("{}", fmt::join(axes, ","));
}

}  // namespace ferry
