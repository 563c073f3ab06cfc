#include <algorithm>

#include "runtime/region.hpp"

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

/// For any element: writes the first piece by piece, then doubles what is written. All of it is
/// queued, and none of it needs a compiler.
void fill_by_doubling(backend::Queue& queue, backend::Span to, std::span<const std::byte> element) {
  const std::size_t piece = (element.size() | to.offset) % 4 == 0 ? 4 : 1;
  for (std::size_t at = 0; at < element.size(); at += piece) {
    queue.fill({to.memory, to.offset + at, piece}, element.subspan(at, piece));
  }
  for (std::size_t done = element.size(); done < to.bytes; done *= 2) {
    const std::size_t bytes = std::min(done, to.bytes - done);
    queue.copy({to.memory, to.offset + done, bytes}, {to.memory, to.offset, bytes});
  }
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
      fill_by_doubling(target, span_of(to), bytes);
    }
  });
}

}  // namespace ferry::detail
