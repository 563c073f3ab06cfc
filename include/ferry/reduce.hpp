#pragma once

#include <cstdint>
#include <ferry/ops.hpp>
#include <ferry/shape.hpp>
#include <type_traits>

// A reduction gives the same bits on every run. Sums are pairwise or better, and those of integers
// wrap. A NaN among the elements makes the result NaN. The sum of no elements is 0, and their
// minimum or maximum is an Error.
namespace ferry {

enum class Reduction { sum, min, max };

/// The type that sum() and dot() return: a 64-bit integer for integers, double for double, and
/// float for the other floats.
template <Numeric T>
using SumOf = std::conditional_t<std::is_integral_v<T>,
                                 std::conditional_t<detail::element_type_of<T>().kind ==
                                                        detail::ElementType::Kind::signed_integer,
                                                    std::int64_t, std::uint64_t>,
                                 std::conditional_t<sizeof(T) == sizeof(double), double, float>>;

namespace detail {

FERRY_API void reduce(const Queue* queue, NumericRegion out, NumericRegion in, const Shape& shape,
                      const Axes& axes, Reduction reduction);
FERRY_API void dot(const Queue* queue, NumericRegion out, NumericRegion x, const Region& y);
/// Reduces all of `x` to one number in host memory. If `y` is not null, it reduces the products
/// x[i] * y[i] instead.
FERRY_API void reduce_to_host(const Queue* queue, void* result, NumberType type, NumericRegion x,
                              const Region* y, Reduction reduction);

template <class Range>
using ValueOf = std::remove_const_t<DeviceElement<const Range>>;

template <class Result>
Result reduced(const Queue* queue, Reduction reduction, const auto& x, const Region* y = nullptr) {
  Result result;
  reduce_to_host(queue, &result, number_type_of<Result>, numeric_region(x), y, reduction);
  return result;
}

}  // namespace detail

/// Queues a reduction of `in`, which has `shape`, along `axes`. `out` keeps the remaining axes. A
/// sum's output may have another type than its input, such as float for bytes.
void reduce(NumericOutput auto&& out, const NumericInput auto& in, const Shape& shape,
            const Axes& axes, Reduction reduction) {
  detail::reduce(nullptr, detail::numeric_region(out), detail::numeric_region(in), shape, axes,
                 reduction);
}

void reduce(const Queue& queue, NumericOutput auto&& out, const NumericInput auto& in,
            const Shape& shape, const Axes& axes, Reduction reduction) {
  detail::reduce(&queue, detail::numeric_region(out), detail::numeric_region(in), shape, axes,
                 reduction);
}

/// Queues the sum of x[i] * y[i], into an output of one element.
template <NumericInput In>
void dot(NumericOutput auto&& out, const In& x, const InputFor<In> auto& y) {
  detail::dot(nullptr, detail::numeric_region(out), detail::numeric_region(x), detail::region(y));
}

template <NumericInput In>
void dot(const Queue& queue, NumericOutput auto&& out, const In& x, const InputFor<In> auto& y) {
  detail::dot(&queue, detail::numeric_region(out), detail::numeric_region(x), detail::region(y));
}

// These wait for the queue, and return the result to the host.

template <NumericInput In>
auto sum(const In& x) {
  return detail::reduced<SumOf<detail::ValueOf<In>>>(nullptr, Reduction::sum, x);
}
template <NumericInput In>
auto sum(const Queue& queue, const In& x) {
  return detail::reduced<SumOf<detail::ValueOf<In>>>(&queue, Reduction::sum, x);
}

template <NumericInput In>
auto min(const In& x) {
  return detail::reduced<detail::ValueOf<In>>(nullptr, Reduction::min, x);
}
template <NumericInput In>
auto min(const Queue& queue, const In& x) {
  return detail::reduced<detail::ValueOf<In>>(&queue, Reduction::min, x);
}

template <NumericInput In>
auto max(const In& x) {
  return detail::reduced<detail::ValueOf<In>>(nullptr, Reduction::max, x);
}
template <NumericInput In>
auto max(const Queue& queue, const In& x) {
  return detail::reduced<detail::ValueOf<In>>(&queue, Reduction::max, x);
}

template <NumericInput In>
auto dot(const In& x, const InputFor<In> auto& y) {
  return detail::reduced<SumOf<detail::ValueOf<In>>>(nullptr, Reduction::sum, x,
                                                     &detail::region(y));
}
template <NumericInput In>
auto dot(const Queue& queue, const In& x, const InputFor<In> auto& y) {
  return detail::reduced<SumOf<detail::ValueOf<In>>>(&queue, Reduction::sum, x, &detail::region(y));
}

}  // namespace ferry
