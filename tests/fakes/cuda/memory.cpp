// The fake driver's allocations, copies and fills.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "fakes/cuda/machine.hpp"

namespace fake_cuda {
namespace {

using Address = unsigned long long;

enum class MemoryType : unsigned { unknown = 0, host = 1, device = 2 };

struct Allocation {
  Context* owner;
  MemoryType type;
  std::byte* start;
  std::size_t bytes;
};
using Allocations = std::map<Address, Allocation>;

/// One end of a strided copy. The real structure is two of these, then the width and the height.
struct Side {
  std::size_t x, y;
  MemoryType type;
  void* host;
  Address device;
  void* array;
  std::size_t pitch;
};
struct StridedCopy {
  Side from, to;
  std::size_t width, height;
};

Address address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

/// The allocation that holds the address, or null.
const Allocation* allocation_at(Address address) {
  const auto after = the<Allocations>().upper_bound(address);
  if (after == the<Allocations>().begin()) return nullptr;
  const auto& [start, allocation] = *std::prev(after);
  return address - start < allocation.bytes ? &allocation : nullptr;
}

void* allocate(Context& context, MemoryType type, std::size_t bytes) {
  const bool is_device = type == MemoryType::device;
  require(bytes != 0);
  require(bytes <= memory_bytes - (is_device ? context.used_bytes : 0), Status::out_of_memory);
  void* start = nullptr;
  require(posix_memalign(&start, 256, bytes) == 0, Status::out_of_memory);
  if (is_device) context.used_bytes += bytes;
  the<Allocations>()[address_of(start)] = {&context, type, static_cast<std::byte*>(start), bytes};
  return start;
}

void release(MemoryType type, Address address) {
  const auto found = the<Allocations>().find(address);
  require(found != the<Allocations>().end() && found->second.type == type);
  const Allocation& allocation = found->second;
  if (type == MemoryType::device) allocation.owner->used_bytes -= allocation.bytes;
  std::free(allocation.start);
  the<Allocations>().erase(found);
}

void read_attribute(void* to, unsigned attribute, const Allocation& allocation) {
  const auto give = [&]<class T>(T value) { *static_cast<T*>(to) = value; };
  switch (attribute) {
    case 1: return give(allocation.owner);
    case 2: return give(allocation.type);
    case 9: return give(allocation.owner->ordinal);
    case 11: return give(address_of(allocation.start));
    case 12: return give(allocation.bytes);
    default: require(false);
  }
}

std::byte* first_row(const Context& context, const Side& side, const StridedCopy& copy) {
  constexpr std::size_t max_pitch = 0x7FFFFFFF;
  require(side.x == 0 && side.y == 0 && side.pitch >= copy.width && side.pitch <= max_pitch);
  if (side.type == MemoryType::host) return static_cast<std::byte*>(side.host);
  require(side.type == MemoryType::device);
  return device_bytes(context, side.device, (copy.height - 1) * side.pitch + copy.width);
}

Status answer_on(Stream* stream, const std::function<void(Context&)>& work,
                 const char* function = __builtin_FUNCTION()) {
  const auto on_stream = [&](Context& context) {
    require_stream(context, stream);
    work(context);
  };
  return answer_in_context(on_stream, function);
}

template <class Word>
void fill(const Context& context, Address to, Word value, std::size_t count) {
  require(to % sizeof(Word) == 0);
  std::fill_n(reinterpret_cast<Word*>(device_bytes(context, to, count * sizeof(Word))), count,
              value);
}

}  // namespace

std::byte* device_bytes(const Context& context, Address address, std::size_t bytes) {
  const Allocation* const allocation = allocation_at(address);
  require(allocation && allocation->owner == &context && allocation->type == MemoryType::device);
  const std::size_t offset = address - address_of(allocation->start);
  require(bytes <= allocation->bytes - offset);
  return allocation->start + offset;
}

std::size_t allocation_count() { return the<Allocations>().size(); }

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

Status cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  return answer_in_context([&](Context& context) {
    *free = memory_bytes - context.used_bytes;
    *total = memory_bytes;
  });
}
Status cuMemAlloc_v2(Address* address, std::size_t bytes) {
  return answer_in_context([&](Context& context) {
    *address = address_of(allocate(context, MemoryType::device, bytes));
  });
}
Status cuMemHostAlloc(void** pointer, std::size_t bytes, unsigned /*flags*/) {
  return answer_in_context(
      [&](Context& context) { *pointer = allocate(context, MemoryType::host, bytes); });
}
// What releases an object works after a fault too, so that a test can count what is left.
Status cuMemFree_v2(Address address) {
  return answer([&] { release(MemoryType::device, address); });
}
Status cuMemFreeHost(void* pointer) {
  return answer([&] { release(MemoryType::host, address_of(pointer)); });
}

Status cuPointerGetAttribute(void* value, unsigned attribute, Address address) {
  return answer([&] {
    require(allocation_at(address) != nullptr);
    read_attribute(value, attribute, *allocation_at(address));
  });
}
Status cuPointerGetAttributes(unsigned count, const unsigned* attributes, void** values,
                              Address address) {
  return answer([&] {
    Context nobody;
    const Allocation ordinary{&nobody, MemoryType::unknown, nullptr, 0};
    const Allocation* const allocation = allocation_at(address);
    for (unsigned i = 0; i < count; ++i)
      read_attribute(values[i], attributes[i], allocation ? *allocation : ordinary);
  });
}

Status cuMemcpyHtoDAsync_v2(Address to, const void* from, std::size_t bytes, Stream* stream) {
  return answer_on(stream, [&](Context& context) {
    std::memcpy(device_bytes(context, to, bytes), from, bytes);
  });
}
Status cuMemcpyDtoHAsync_v2(void* to, Address from, std::size_t bytes, Stream* stream) {
  return answer_on(stream, [&](Context& context) {
    std::memcpy(to, device_bytes(context, from, bytes), bytes);
  });
}
Status cuMemcpyDtoDAsync_v2(Address to, Address from, std::size_t bytes, Stream* stream) {
  return answer_on(stream, [&](Context& context) {
    std::memcpy(device_bytes(context, to, bytes), device_bytes(context, from, bytes), bytes);
  });
}
Status cuMemcpy2DAsync_v2(const StridedCopy* copy, Stream* stream) {
  return answer_on(stream, [&](Context& context) {
    std::byte* const to = first_row(context, copy->to, *copy);
    const std::byte* const from = first_row(context, copy->from, *copy);
    for (std::size_t row = 0; row < copy->height; ++row)
      std::memcpy(to + row * copy->to.pitch, from + row * copy->from.pitch, copy->width);
  });
}

Status cuMemsetD8Async(Address to, std::uint8_t value, std::size_t count, Stream* stream) {
  return answer_on(stream, [&](Context& context) { fill(context, to, value, count); });
}
Status cuMemsetD16Async(Address to, std::uint16_t value, std::size_t count, Stream* stream) {
  return answer_on(stream, [&](Context& context) { fill(context, to, value, count); });
}
Status cuMemsetD32Async(Address to, std::uint32_t value, std::size_t count, Stream* stream) {
  return answer_on(stream, [&](Context& context) { fill(context, to, value, count); });
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace fake_cuda
