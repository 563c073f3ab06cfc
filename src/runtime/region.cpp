#include "runtime/region.hpp"

#include "core/host.hpp"
#include "core/text.hpp"

namespace ferry::detail {
namespace {

/// `limit` is checked here because a system that overcommits would grant more, and kill later.
std::size_t bytes_to_allocate(std::size_t count, ElementType type, std::size_t limit,
                              std::string_view whose) {
  const std::size_t bytes = checked_product(count, type.size, "the size in bytes");
  if (bytes > limit) {
    fail(Error::Kind::out_of_memory,
         fmt::format("out of memory: {} elements of {} take {}, and {} is {}", count,
                     to_string(type), format_bytes(bytes), whose, format_bytes(limit)),
         "Work on the data in parts.");
  }
  return bytes;
}

}  // namespace

Region allocate(const Device& device, std::size_t count, ElementType type) {
  const auto& state = state_of(device);
  return state->attempt([&] {
    const std::size_t bytes = bytes_to_allocate(count, type, state->info().max_allocation_bytes,
                                                "the device's largest allocation");
    Allocation allocation{state, bytes == 0 ? nullptr : state->backend().allocate(bytes), bytes};
    return Region{std::make_shared<Allocation>(std::move(allocation)), 0, count, type};
  });
}

PinnedRegion pin(const Device& device, std::size_t count, ElementType type) {
  const auto& state = state_of(device);
  return state->attempt([&]() -> PinnedRegion {
    const std::size_t bytes =
        bytes_to_allocate(count, type, host_memory_bytes(), "all host memory");
    if (bytes == 0) return {};
    std::unique_ptr<backend::Memory> memory = state->backend().allocate_pinned(bytes);
    void* const data = memory->native();
    state->pinned().add(std::move(memory), bytes);
    return {{data, [state](void* start) { state->pinned().remove(start); }}, count};
  });
}

DeviceState& owner_of(const Region& region) {
  if (!region.allocation) refuse("this Buffer or View was moved from, or never allocated");
  return *region.allocation->device;
}

Device device_of(const Region& region) {
  owner_of(region);
  return Access::make<Device>(region.allocation->device);
}

Region slice(const Region& region, std::size_t offset, std::size_t count) {
  return owner_of(region).attempt([&] {
    if (offset > region.count || count > region.count - offset) {
      refuse(fmt::format("a view of {} from element {} goes past the end: there are {}",
                         counted(count, "element"), offset, region.count));
    }
    return Region{region.allocation, region.byte_offset + offset * region.type.size, count,
                  region.type};
  });
}

Region reinterpret(const Region& region, ElementType type, std::size_t alignment) {
  return owner_of(region).attempt([&] {
    if (region.bytes() % type.size != 0) {
      refuse(fmt::format("{} bytes are not a whole number of {} elements", region.bytes(),
                         to_string(type)));
    }
    require_aligned(region, alignment, "the view");
    return Region{region.allocation, region.byte_offset, region.bytes() / type.size, type};
  });
}

void require_owner(const DeviceState& device, const Region& region, std::string_view what) {
  if (!region.allocation) refuse(fmt::format("{} was moved from, or never allocated", what));
  if (const DeviceState& owner = *region.allocation->device; &owner != &device) {
    refuse(fmt::format("{} belongs to {}", what, owner.info().id),
           "Download it there and upload it here: data never changes device by itself.");
  }
}

void require_aligned(const Region& region, std::size_t alignment, std::string_view what) {
  if (region.count != 0 && region.byte_offset % alignment != 0) {
    refuse(fmt::format("{} is misaligned: it starts at byte {}, not at a multiple of {}", what,
                       region.byte_offset, alignment));
  }
}

bool overlap(const Region& a, const Region& b) {
  // By handle, because memory that was borrowed twice has two Allocations.
  return a.count != 0 && b.count != 0 &&
         a.allocation->memory->native() == b.allocation->memory->native() &&
         a.byte_offset < b.byte_offset + b.bytes() && b.byte_offset < a.byte_offset + a.bytes();
}

Region whole_allocation(const Region& region) {
  return {region.allocation, 0, region.allocation->bytes, element_type_of<unsigned char>()};
}

}  // namespace ferry::detail
