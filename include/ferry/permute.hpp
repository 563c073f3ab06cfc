#pragma once

#include <ferry/convert.hpp>
#include <ferry/device.hpp>
#include <ferry/ops.hpp>
#include <ferry/shape.hpp>
#include <memory>

namespace ferry {

namespace detail {
struct PermutationState;

FERRY_API void permute(const Queue* queue, const Region& out, const Region& in, const Shape& shape,
                       const Axes& axes);
FERRY_API void permute(const Queue* queue, NumericRegion out, NumericRegion in, const Shape& shape,
                       const Axes& axes, const Convert& how);
FERRY_API std::shared_ptr<const PermutationState> plan_permutation(const Device& device,
                                                                   const Shape& shape,
                                                                   const Axes& axes, NumberType to,
                                                                   NumberType from,
                                                                   const Convert& how);
FERRY_API std::shared_ptr<const PermutationState> plan_permutation(const Device& device,
                                                                   const Shape& shape,
                                                                   const Axes& axes,
                                                                   std::size_t element_bytes);
FERRY_API void permute(const Queue* queue, const Region& out, const Region& in,
                       const PermutationState* planned);
}  // namespace detail

/// Reorders an array's axes, like numpy.transpose followed by a copy. `in` has `shape`, and axis i
/// of `out` is axis axes[i] of `in`. The first call on a large shape compiles a kernel for it.
template <DeviceOutput Out>
void permute(Out&& out, const InputFor<Out> auto& in, const Shape& shape, const Axes& axes) {
  detail::permute(nullptr, detail::region(out), detail::region(in), shape, axes);
}

template <DeviceOutput Out>
void permute(const Queue& queue, Out&& out, const InputFor<Out> auto& in, const Shape& shape,
             const Axes& axes) {
  detail::permute(&queue, detail::region(out), detail::region(in), shape, axes);
}

/// Permutes and converts in one pass over the data.
void permute(NumericOutput auto&& out, const NumericInput auto& in, const Shape& shape,
             const Axes& axes, const Convert& how) {
  detail::permute(nullptr, detail::numeric_region(out), detail::numeric_region(in), shape, axes,
                  how);
}

void permute(const Queue& queue, NumericOutput auto&& out, const NumericInput auto& in,
             const Shape& shape, const Axes& axes, const Convert& how) {
  detail::permute(&queue, detail::numeric_region(out), detail::numeric_region(in), shape, axes,
                  how);
}

/// `in` is rows x cols, and `out` cols x rows.
template <DeviceOutput Out>
void transpose(Out&& out, const InputFor<Out> auto& in, Size rows, Size cols) {
  permute(out, in, {rows, cols}, {1, 0});
}

template <DeviceOutput Out>
void transpose(const Queue& queue, Out&& out, const InputFor<Out> auto& in, Size rows, Size cols) {
  permute(queue, out, in, {rows, cols}, {1, 0});
}

/// A permute that is planned and compiled on construction, so that no later call on whole buffers
/// waits for the compiler. If it also converts, T is the output's type and From is the input's.
template <Element T, Element From = T>
class Permutation {
 public:
  Permutation() = default;
  Permutation(const Device& device, const Shape& shape, const Axes& axes)
    requires std::same_as<T, From>
      : state_(detail::plan_permutation(device, shape, axes, sizeof(T))) {}
  Permutation(const Device& device, const Shape& shape, const Axes& axes, const Convert& how)
    requires Numeric<T> && Numeric<From>
      : state_(detail::plan_permutation(device, shape, axes, number_type_of<T>,
                                        number_type_of<From>, how)) {}

  template <DeviceOutput Out>
    requires std::same_as<DeviceElement<Out>, T>
  void operator()(Out&& out, const InputFor<View<From>> auto& in) const {
    detail::permute(nullptr, detail::region(out), detail::region(in), state_.get());
  }

  template <DeviceOutput Out>
    requires std::same_as<DeviceElement<Out>, T>
  void operator()(const Queue& queue, Out&& out, const InputFor<View<From>> auto& in) const {
    detail::permute(&queue, detail::region(out), detail::region(in), state_.get());
  }

 private:
  std::shared_ptr<const detail::PermutationState> state_;
};

}  // namespace ferry
