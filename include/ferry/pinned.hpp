#pragma once

#include <cstddef>
#include <ferry/element.hpp>
#include <memory>
#include <utility>

namespace ferry {

class Device;

namespace detail {

struct PinnedRegion {
  std::shared_ptr<void> data;  // Null once moved from.
  std::size_t count = 0;
};

FERRY_API PinnedRegion pin(const Device& device, std::size_t count, ElementType type);

}  // namespace detail

/// Page-locked host memory, with unspecified contents at first. It is a contiguous range, and any
/// span of it can take part in an asynchronous copy, which keeps the memory alive until it is done.
template <Element T>
class Pinned : detail::MoveOnly {
 public:
  using value_type = T;

  Pinned() = default;

  std::size_t size() const { return state_.data ? state_.count : 0; }
  bool empty() const { return size() == 0; }

  T* data() { return static_cast<T*>(state_.data.get()); }
  const T* data() const { return static_cast<const T*>(state_.data.get()); }
  T* begin() { return data(); }
  const T* begin() const { return data(); }
  T* end() { return data() + size(); }
  const T* end() const { return data() + size(); }
  T& operator[](std::size_t index) { return data()[index]; }
  const T& operator[](std::size_t index) const { return data()[index]; }

 private:
  friend struct detail::Access;
  explicit Pinned(detail::PinnedRegion region) : state_(std::move(region)) {}

  detail::PinnedRegion state_;
};

}  // namespace ferry
