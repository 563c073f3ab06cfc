#pragma once

#include <ferry/detail/host_array.hpp>
#include <ferry/detail/region.hpp>

namespace ferry {
namespace detail {

class MappingState;

struct Mapping {
  std::shared_ptr<MappingState> state;
  void* data;
  std::size_t count;
  bool copied;
};

FERRY_API Mapping map(const Queue* queue, const Region& region, MapFor use);
FERRY_API void unmap(MappingState& state);

}  // namespace detail

/// A buffer's elements as a contiguous range on the host. Until it is unmapped or destroyed, the
/// device refuses all work on that buffer.
template <Element T>
class Mapped : public detail::HostArray<T> {
 public:
  Mapped() = default;

  /// Whether this is a copy, because the host cannot reach the device's memory.
  bool copied() const { return copied_; }

  /// Gives the elements back to the device, and leaves this object empty. The destructor also
  /// unmaps, but it cannot throw, so the next Device::wait() reports its failure.
  void unmap() {
    this->let_go();
    if (const auto state = std::exchange(state_, nullptr)) detail::unmap(*state);
  }

 private:
  friend struct detail::Access;
  explicit Mapped(const detail::Mapping& mapping)
      : detail::HostArray<T>({{mapping.state, mapping.data}, mapping.count}),
        state_(mapping.state),
        copied_(mapping.copied) {}

  std::shared_ptr<detail::MappingState> state_;
  bool copied_ = false;
};

}  // namespace ferry
