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

/// Describes the conversion out = in * scale + offset, rounded to the nearest, ties to even. An
/// integer output saturates, and NaN becomes 0. A float output that is too large becomes infinite.
struct Convert {
  Coefficients scale = 1;
  Coefficients offset = 0;
  /// The axis of the input that indexes `scale` or `offset`, if either is a list.
  std::optional<Axis> axis{};
};

namespace detail {
/// A null `shape` means that the input has one axis.
FERRY_API void convert(const Queue* queue, NumericRegion out, NumericRegion in, const Shape* shape,
                       const Convert& how);
}  // namespace detail

/// Queues the conversion of each element of `in` to the type of `out`. The two may occupy exactly
/// the same bytes if their elements have the same size, but must not partly overlap.
void convert(NumericOutput auto&& out, const NumericInput auto& in, const Convert& how = {}) {
  detail::convert(nullptr, detail::numeric_region(out), detail::numeric_region(in), nullptr, how);
}

void convert(const Queue& queue, NumericOutput auto&& out, const NumericInput auto& in,
             const Convert& how = {}) {
  detail::convert(&queue, detail::numeric_region(out), detail::numeric_region(in), nullptr, how);
}

/// These overloads also take the input's shape, to which `how.axis` refers.
void convert(NumericOutput auto&& out, const NumericInput auto& in, const Shape& shape,
             const Convert& how) {
  detail::convert(nullptr, detail::numeric_region(out), detail::numeric_region(in), &shape, how);
}

void convert(const Queue& queue, NumericOutput auto&& out, const NumericInput auto& in,
             const Shape& shape, const Convert& how) {
  detail::convert(&queue, detail::numeric_region(out), detail::numeric_region(in), &shape, how);
}

}  // namespace ferry
