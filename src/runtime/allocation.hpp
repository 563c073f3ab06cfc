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
  const std::unique_ptr<backend::Memory> memory;  // Null if `bytes` is 0.
  const std::size_t bytes;

  bool is_addressable = false;
  std::uintptr_t wrapped_at = 0;  // The host address of byte 0 if it is wrapped in place, else 0.

  std::atomic<int> mappings = 0;  // The number of read-only mappings, or -1 for a writable one.
  std::atomic<bool> is_unwrapped = false;
  std::atomic<bool> is_known_outside = false;  // Whether other code has its native handle.
};

/// Allocates bytes that keep their device address, so that they may hold pointers to one another.
Region allocate_addressable(const Device& device, std::size_t bytes);

/// Allocates memory that the DeviceState itself will own. Unlike any other allocation, it does not
/// keep the device open.
Region allocate_for_device(DeviceState& device, std::size_t count, ElementType type);

/// Returns the region's device. Refuses a region that has no allocation.
DeviceState& owner_of(const Region& region);

// In these checks, `what` names the region for the error message: "the source", "input a".

/// Refuses a region that is on another device, is mapped, or has outlived its Wrapped.
void require_usable(const DeviceState& device, const Region& region, std::string_view what);
void require_still_wrapped(const Region& region, std::string_view what);
void require_aligned(const Region& region, std::size_t alignment, std::string_view what);
[[noreturn]] void refuse_misaligned(std::string_view what, std::size_t start,
                                    std::size_t alignment);

/// Returns how many bytes after `a` the region `b` starts, or nothing if they cannot share bytes.
std::optional<std::ptrdiff_t> distance(const Region& a, const Region& b);
bool overlap(const Region& a, const Region& b);

/// All the bytes of the allocation that `region` is in.
Region whole_allocation(const Region& region);

inline backend::Span span_of(const Region& region) {
  if (region.count == 0) return {nullptr, 0, 0};
  return {region.allocation->memory.get(), region.byte_offset, region.bytes()};
}

}  // namespace ferry::detail
