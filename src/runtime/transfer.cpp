#include <algorithm>
#include <cstring>

#include "core/text.hpp"
#include "runtime/region.hpp"

namespace ferry::detail {
namespace {

/// What upload and download share. `enqueue` queues the copy itself.
template <class Enqueue>
void transfer(const Queue* chosen, const Region& region, const void* host, std::size_t count,
              Completion completion, Enqueue enqueue) {
  DeviceState& device = owner_of(region);
  device.attempt([&] {
    backend::Queue& queue = device.queue(chosen);
    if (count != region.count) {
      refuse(fmt::format("sizes differ: the host has {} and the device {}",
                         counted(count, "element"), region.count),
             "To copy a part, take view(offset, count) or a subspan.");
    }
    if (completion == Completion::on_return) {
      if (count != 0) enqueue(queue);
      device.wait(queue);
      return;
    }
    if (count == 0) return;
    auto block = device.pinned().find(host, region.bytes());
    if (!block) {
      refuse("an asynchronous copy needs host memory from this device's allocate_pinned()",
             "upload() and download() take any memory.");
    }
    enqueue(queue);
    device.in_flight().add(queue.record(), std::move(block));
  });
}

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

void upload(const Queue* queue, const Region& to, const void* from, std::size_t count,
            Completion completion) {
  transfer(queue, to, from, count, completion,
           [&](backend::Queue& target) { target.upload(span_of(to), from); });
}

void download(const Queue* queue, void* to, std::size_t count, const Region& from,
              Completion completion) {
  transfer(queue, from, to, count, completion,
           [&](backend::Queue& target) { target.download(to, span_of(from)); });
}

void copy(const Queue* queue, const Region& to, const Region& from) {
  const DeviceState& device = owner_of(to);
  device.attempt([&] {
    backend::Queue& target = device.queue(queue);
    require_owner(device, from, "copy: the source");
    if (to.count != from.count) {
      refuse(fmt::format("copy: sizes differ: the destination has {} and the source {}",
                         counted(to.count, "element"), from.count));
    }
    if (overlap(to, from)) refuse("copy: the destination and the source overlap");
    if (to.count != 0) target.copy(span_of(to), span_of(from));
  });
}

void fill(const Queue* queue, const Region& to, const void* element) {
  const DeviceState& device = owner_of(to);
  device.attempt([&] {
    backend::Queue& target = device.queue(queue);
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
