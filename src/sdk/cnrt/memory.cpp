#include "sdk/cnrt/memory.hpp"

#include <fmt/core.h>

#include <map>
#include <mutex>

#include "core/arithmetic.hpp"
#include "sdk/cnrt/devices.hpp"
#include "sdk/cnrt/find_checker.hpp"
#include "sdk/cnrt/queues.hpp"
#include "sdk/cnrt/status.hpp"

namespace ferry::cnrt {
namespace {

struct Blocks {
  sdk::Heap pinned_heap{sdk::Heap::Seal::none, 4 * memory_bytes()};
  std::mutex mutex;
  std::map<const void*, std::shared_ptr<Block>> by_start;
};

Blocks& blocks() {
  static auto* const kept = new Blocks;
  return *kept;
}

/// The vendor's runtime may report a lack of memory as a failure of the driver. To exercise both
/// forms, a strict library does so once the memory is nearly full.
Failure shortage_in(const sdk::Heap& heap, bool is_pinned) {
  if (is_strict() && heap.bytes_left() < mib) return Failure::driver;
  return is_pinned ? Failure::no_host_memory : Failure::no_device_memory;
}

}  // namespace

Block::Block(int device_or_pinned, std::size_t size)
    : device(device_or_pinned),
      heap(device == pinned ? blocks().pinned_heap : heap_of(device)),
      bytes(size),
      reserved(heap.allocate(size)),
      start(static_cast<std::byte*>(reserved)) {
  if (reserved && checker()) {
    start = static_cast<std::byte*>(
        checker()->allocate(device == pinned ? check::Space::pinned : check::Space::device, size));
  }
  if (start) return;
  if (reserved) heap.release(reserved, size);
  throw Refusal{shortage_in(heap, device == pinned),
                fmt::format("it asks for {} bytes, and {} are free", size, heap.bytes_left())};
}

void* allocate(int device_or_pinned, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const auto block = std::make_shared<Block>(device_or_pinned, bytes);
  const std::lock_guard lock(blocks().mutex);
  blocks().by_start[block->start] = block;
  return block->start;
}

void release(void* pointer, bool is_pinned) {
  if (!pointer) return;
  const Failure failure = is_pinned ? Failure::bad_host_free : Failure::bad_free;
  const std::shared_ptr<Block> block = find_block(pointer);
  const bool is_right =
      block && block->start == pointer && is_pinned == (block->device == Block::pinned);
  if (checker() && !is_right) checker()->refuse_free(pointer, present_function());
  require(block && block->start == pointer, "no allocation starts at that address", failure);
  require(is_pinned == (block->device == Block::pinned),
          "cnrtFree is for device memory, and cnrtFreeHost for pinned memory", failure);
  if (!is_strict()) run_queues(is_pinned ? current_device() : block->device);
  block->is_freed = true;
  if (checker()) checker()->release(pointer);
  const std::lock_guard lock(blocks().mutex);
  blocks().by_start.erase(pointer);
}

std::shared_ptr<Block> find_block(const void* address) {
  const std::lock_guard lock(blocks().mutex);
  const auto after = blocks().by_start.upper_bound(address);
  if (after == blocks().by_start.begin()) return nullptr;
  const std::shared_ptr<Block>& block = std::prev(after)->second;
  return address < block->start + block->bytes ? block : nullptr;
}

}  // namespace ferry::cnrt
