#pragma once

#include <ferry/ops.hpp>
#include <ferry/shape.hpp>
#include <initializer_list>
#include <optional>
#include <vector>

namespace ferry {

/// One number for all elements, or a list with one for each index of an axis.
class Coefficients {
 public:
  Coefficients(double value) : values_{value} {}
  Coefficients(std::initializer_list<double> values) : values_(values) {}
  template <detail::RangeOf<double> Range>
  Coefficients(const Range& values) : values_(std::begin(values), std::end(values)) {}

  const std::vector<double>& values() const { return values_; }

 private:
  std::vector<double> values_;
};

/// out = in * scale + offset, rounded to the nearest, ties to even. An integer saturates, and takes
/// a NaN as 0. A float that is too large becomes infinite.
struct Convert {
  Coefficients scale = 1;
  Coefficients offset = 0;
  /// The input's axis, if the scale or the offset is a list.
  std::optional<Axis> axis{};
};

namespace detail {
/// With no `shape`, the input has one axis.
FERRY_API void convert(const Queue* queue, NumericRegion out, NumericRegion in, const Shape* shape,
                       const Convert& how);
}  // namespace detail

/// `out` may be the very bytes of `in`, if their elements have one size, but not overlap in part.
void convert(NumericOutput auto&& out, const NumericInput auto& in, const Convert& how = {}) {
  detail::convert(nullptr, detail::numeric_region(out), detail::numeric_region(in), nullptr, how);
}

void convert(const Queue& queue, NumericOutput auto&& out, const NumericInput auto& in,
             const Convert& how = {}) {
  detail::convert(&queue, detail::numeric_region(out), detail::numeric_region(in), nullptr, how);
}

/// With the shape to which `how.axis` refers.
void convert(NumericOutput auto&& out, const NumericInput auto& in, const Shape& shape,
             const Convert& how) {
  detail::convert(nullptr, detail::numeric_region(out), detail::numeric_region(in), &shape, how);
}

void convert(const Queue& queue, NumericOutput auto&& out, const NumericInput auto& in,
             const Shape& shape, const Convert& how) {
  detail::convert(&queue, detail::numeric_region(out), detail::numeric_region(in), &shape, how);
}

}  // namespace ferry
