#pragma once

#include <atomic>
#include <ferry/detail/region.hpp>
#include <string_view>

#include "runtime/device_state.hpp"

namespace ferry::detail {

struct Allocation {
  Allocation(std::shared_ptr<DeviceState> owner, std::unique_ptr<backend::Memory> owned,
             std::size_t size)
      : device(std::move(owner)), memory(std::move(owned)), bytes(size) {}
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  const std::shared_ptr<DeviceState> device;
  const std::unique_ptr<backend::Memory> memory;  // Null when empty.
  const std::size_t bytes;

  bool is_addressable = false;
  std::uintptr_t wrapped_at = 0;  // Its first byte, if that is the host's.

  std::atomic<int> mappings = 0;  // Of readers; -1 for a writer.
  std::atomic<bool> is_unwrapped = false;
  std::atomic<bool> is_known_outside = false;  // By its native handle.
};

/// Bytes that keep their address, so that they may hold pointers to one another.
Region allocate_addressable(const Device& device, std::size_t bytes);

/// For the device itself to keep. Unlike any other allocation, it does not hold the device open.
Region allocate_for_device(DeviceState& device, std::size_t count, ElementType type);

/// Refuses a region that has no allocation.
DeviceState& owner_of(const Region& region);

// `what` is a region's part in the call: "the source", "input a".

/// It is on this device, and the host has neither mapped it nor taken it back.
void require_usable(const DeviceState& device, const Region& region, std::string_view what);
void require_still_wrapped(const Region& region, std::string_view what);
void require_aligned(const Region& region, std::size_t alignment, std::string_view what);
[[noreturn]] void refuse_misaligned(std::string_view what, std::size_t start,
                                    std::size_t alignment);

/// How far `b` starts after `a`, if they can share bytes at all.
std::optional<std::ptrdiff_t> distance(const Region& a, const Region& b);
bool overlap(const Region& a, const Region& b);

/// All the bytes of the allocation that `region` is in.
Region whole_allocation(const Region& region);

inline backend::Span span_of(const Region& region) {
  if (region.count == 0) return {nullptr, 0, 0};
  return {region.allocation->memory.get(), region.byte_offset, region.bytes()};
}

}  // namespace ferry::detail
