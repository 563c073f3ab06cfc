#include <algorithm>

#include "runtime/allocation.hpp"

namespace ferry::detail {
namespace {

/// The widest of a backend's pattern sizes that repeats throughout `element`, or 0.
std::size_t pattern_size(std::span<const std::byte> element, std::size_t offset) {
  for (const std::size_t size : {4U, 2U, 1U}) {
    if (element.size() % size == 0 && offset % size == 0 &&
        std::ranges::equal(element.subspan(size), element.first(element.size() - size))) {
      return size;
    }
  }
  return 0;
}

}  // namespace

void fill(const Queue* queue, const Region& to, const void* element) {
  DeviceState& device = owner_of(to);
  device.attempt([&] {
    backend::Queue& target = device.queue(queue);
    require_usable(device, to, "the buffer");
    if (to.count == 0) return;
    const std::span bytes(static_cast<const std::byte*>(element), to.type.size);
    if (const std::size_t size = pattern_size(bytes, to.byte_offset)) {
      target.fill(span_of(to), bytes.first(size));
    } else {
      backend::fill_by_doubling(target, span_of(to), bytes,
                                (bytes.size() | to.byte_offset) % 4 == 0 ? 4 : 1);
    }
  });
}

}  // namespace ferry::detail
