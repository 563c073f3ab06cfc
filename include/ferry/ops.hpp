#pragma once

#include <concepts>
#include <ferry/buffer.hpp>
#include <ferry/numbers.hpp>

// The built-in operations, besides those of convert.hpp, permute.hpp and reduce.hpp. Each takes
// Buffers or Views, output first, and queues its work. An optional first argument names the queue.
// Without it, the device's default queue is used.
namespace ferry {

/// A Buffer or View that can be written.
template <class Range>
concept DeviceOutput = DeviceRange<Range> && !std::is_const_v<DeviceElement<Range>>;

/// A Buffer or View with the element type of `Output`.
template <class Range, class Output>
concept InputFor =
    DeviceRange<Range> && std::same_as<const DeviceElement<Range>, const DeviceElement<Output>>;

/// A Buffer or View of integers or floats, those of 16 bits included.
template <class Range>
concept NumericInput = DeviceRange<Range> && Numeric<DeviceElement<Range>>;

template <class Range>
concept NumericOutput = DeviceOutput<Range> && NumericInput<Range>;

namespace detail {

/// A Region with its number type, since a Region alone cannot tell Half from BFloat16.
struct NumericRegion {
  const Region& region;
  NumberType type;
};

FERRY_API void add(const Queue* queue, const Region& sum, const Region& a, const Region& b);

template <DeviceRange Range>
const Region& region(const Range& range) {
  return Access::state(range);
}

template <NumericInput Range>
NumericRegion numeric_region(const Range& range) {
  return {region(range), number_type_of<DeviceElement<const Range>>};
}

}  // namespace detail

/// Copies within one device.
template <DeviceOutput Out>
void copy(Out&& to, const InputFor<Out> auto& from, const MaybeRect& rect = {}) {
  detail::copy(nullptr, detail::region(to), detail::region(from), rect);
}

template <DeviceOutput Out>
void copy(const Queue& queue, Out&& to, const InputFor<Out> auto& from,
          const MaybeRect& rect = {}) {
  detail::copy(&queue, detail::region(to), detail::region(from), rect);
}

/// sum[i] = a[i] + b[i]. Integers wrap. `sum` may be `a` or `b` itself, but not overlap in part.
template <DeviceOutput Out>
  requires Number<DeviceElement<Out>>
void add(Out&& sum, const InputFor<Out> auto& a, const InputFor<Out> auto& b) {
  detail::add(nullptr, detail::region(sum), detail::region(a), detail::region(b));
}

template <DeviceOutput Out>
  requires Number<DeviceElement<Out>>
void add(const Queue& queue, Out&& sum, const InputFor<Out> auto& a, const InputFor<Out> auto& b) {
  detail::add(&queue, detail::region(sum), detail::region(a), detail::region(b));
}

}  // namespace ferry
