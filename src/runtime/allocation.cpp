#include "runtime/allocation.hpp"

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

constexpr ElementType byte_type = element_type_of<unsigned char>();

Region allocate_with(std::unique_ptr<backend::Memory> (backend::Device::*call)(std::size_t),
                     const Device& device, std::size_t count, ElementType type) {
  const auto& state = state_of(device);
  return state->attempt([&] {
    const std::size_t bytes = bytes_to_allocate(count, type, state->info().max_allocation_bytes,
                                                "the device's largest allocation");
    auto memory = bytes == 0 ? nullptr : (state->backend().*call)(bytes);
    return Region{std::make_shared<Allocation>(state, std::move(memory), bytes), 0, count, type};
  });
}

}  // namespace

Allocation::~Allocation() {
  if (is_addressable) device->wait_without_throwing();
}

Region allocate(const Device& device, std::size_t count, ElementType type) {
  return allocate_with(&backend::Device::allocate, device, count, type);
}

Region allocate_addressable(const Device& device, std::size_t bytes) {
  Region region = allocate_with(&backend::Device::allocate_addressable, device, bytes, byte_type);
  region.allocation->is_addressable = bytes != 0 && device.info().has_pointers;
  return region;
}

Region allocate_for_device(DeviceState& device, std::size_t count, ElementType type) {
  const std::shared_ptr<DeviceState> unowned(std::shared_ptr<void>(), &device);
  return allocate(Access::make<Device>(unowned), count, type);
}

HostRegion pin(const Device& device, std::size_t count, ElementType type) {
  const auto& state = state_of(device);
  return state->attempt([&]() -> HostRegion {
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

void require_usable(const DeviceState& device, const Region& region, std::string_view what) {
  if (!region.allocation) refuse(fmt::format("{} was moved from, or never allocated", what));
  if (const DeviceState& owner = *region.allocation->device; &owner != &device) {
    refuse(fmt::format("{} belongs to {}", what, owner.info().id),
           "Download it there and upload it here: data never changes device by itself.");
  }
  if (region.allocation->mappings != 0) {
    refuse(fmt::format("{} is mapped", what), "Call unmap(), or end the Mapped's scope, first.");
  }
  require_still_wrapped(region, what);
}

void require_still_wrapped(const Region& region, std::string_view what) {
  if (region.allocation->is_unwrapped) {
    refuse(fmt::format("{} has outlived the Wrapped that it is a view of", what));
  }
}

void require_aligned(const Region& region, std::size_t alignment, std::string_view what) {
  const std::size_t start = region.allocation->wrapped_at % alignment + region.byte_offset;
  if (region.count != 0 && start % alignment != 0) refuse_misaligned(what, start, alignment);
}

void refuse_misaligned(std::string_view what, std::size_t start, std::size_t alignment) {
  refuse(fmt::format("{} is misaligned: it starts at byte {}, not at a multiple of {}", what, start,
                     alignment));
}

std::optional<std::ptrdiff_t> distance(const Region& a, const Region& b) {
  if (a.count == 0 || b.count == 0) return {};
  // Memory that was wrapped or borrowed twice has two Allocations.
  const Allocation& first = *a.allocation;
  const Allocation& second = *b.allocation;
  const bool are_wrapped = first.wrapped_at != 0 && second.wrapped_at != 0;
  if (!are_wrapped && first.memory->native() != second.memory->native()) return {};
  const std::size_t between = are_wrapped ? second.wrapped_at - first.wrapped_at : 0;
  return static_cast<std::ptrdiff_t>(between + b.byte_offset - a.byte_offset);
}

bool overlap(const Region& a, const Region& b) {
  const std::optional<std::ptrdiff_t> apart = distance(a, b);
  return apart && std::cmp_less(*apart, a.bytes()) && std::cmp_less(-*apart, b.bytes());
}

Region whole_allocation(const Region& region) {
  return {region.allocation, 0, region.allocation->bytes, byte_type};
}

}  // namespace ferry::detail
