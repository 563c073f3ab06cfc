#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "backends/backend.hpp"

namespace ferry::detail {

/// A device's pinned memory by address, so that a plain span leads back to its owner.
class PinnedBlocks {
 public:
  void add(std::shared_ptr<const backend::Memory> memory, std::size_t bytes) {
    const std::uintptr_t start = address(memory->native());
    const std::lock_guard lock(mutex_);
    blocks_[start] = {std::move(memory), bytes};
  }

  void remove(const void* start) {
    std::unique_lock lock(mutex_);
    const auto block = blocks_.extract(address(start));
    lock.unlock();  // Before the memory is freed, which can be slow.
  }

  /// The block that holds all of these bytes, or null.
  std::shared_ptr<const backend::Memory> find(const void* data, std::size_t bytes) const {
    const std::lock_guard lock(mutex_);
    const auto next = blocks_.upper_bound(address(data));
    if (next == blocks_.begin()) return nullptr;
    const auto& [start, block] = *std::prev(next);
    return address(data) - start + bytes <= block.bytes ? block.memory : nullptr;
  }

 private:
  struct Block {
    std::shared_ptr<const backend::Memory> memory;
    std::size_t bytes = 0;
  };

  static std::uintptr_t address(const void* data) { return reinterpret_cast<std::uintptr_t>(data); }

  mutable std::mutex mutex_;
  std::map<std::uintptr_t, Block> blocks_;
};

}  // namespace ferry::detail
