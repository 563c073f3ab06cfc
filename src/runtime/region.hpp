#pragma once

#include <ferry/detail/region.hpp>
#include <string_view>

#include "runtime/device_state.hpp"

namespace ferry::detail {

struct Allocation {
  std::shared_ptr<DeviceState> device;
  std::unique_ptr<backend::Memory> memory;  // Null when empty.
  std::size_t bytes;
};

/// Refuses a region that has no allocation.
DeviceState& owner_of(const Region& region);

/// `what` is a region's part in the call: "the source", "input a".
void require_owner(const DeviceState& device, const Region& region, std::string_view what);
void require_aligned(const Region& region, std::size_t alignment, std::string_view what);
bool overlap(const Region& a, const Region& b);

/// All the bytes of the allocation that `region` is in.
Region whole_allocation(const Region& region);

inline backend::Span span_of(const Region& region) {
  if (region.count == 0) return {nullptr, 0, 0};
  return {region.allocation->memory.get(), region.byte_offset, region.bytes()};
}

}  // namespace ferry::detail
