#pragma once

#include <ferry/detail/host_array.hpp>
#include <ferry/element.hpp>

namespace ferry {

class Device;

namespace detail {
FERRY_API HostRegion pin(const Device& device, std::size_t count, ElementType type);
}

/// Page-locked host memory, with unspecified contents at first. It is a contiguous range, and any
/// span of it can take part in an asynchronous copy, which keeps the memory alive until it is done.
template <Element T>
class Pinned : public detail::HostArray<T> {
 public:
  Pinned() = default;

 private:
  friend struct detail::Access;
  explicit Pinned(detail::HostRegion region) : detail::HostArray<T>(std::move(region)) {}
};

}  // namespace ferry
