#pragma once

#include <malloc.h>

#include <map>
#include <mutex>
#include <optional>

#include "check/symbols/debug_info.hpp"

namespace ferry::check {

/// The sizes of the host's blocks from malloc and new. Any thread may call.
class HostBlocks {
 public:
  void add(const void* block, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto start = reinterpret_cast<Address>(block);
    // Drop the blocks that began in this range. A library without hooks must have freed them.
    blocks_.erase(blocks_.lower_bound(start), blocks_.lower_bound(start + bytes));
    blocks_[start] = {bytes, malloc_usable_size(const_cast<void*>(block))};
  }

  /// Forgets a block and returns its size, or returns 0 if the block is unknown.
  std::size_t remove(const void* block) {
    const std::lock_guard lock(mutex_);
    const auto entry = blocks_.extract(reinterpret_cast<Address>(block));
    return entry ? entry.mapped().bytes : 0;
  }

  std::optional<std::size_t> size_of(const void* block) const {
    const std::lock_guard lock(mutex_);
    const auto found = blocks_.find(reinterpret_cast<Address>(block));
    if (found == blocks_.end() ||
        found->second.usable != malloc_usable_size(const_cast<void*>(block)))
      return {};
    return found->second.bytes;
  }

 private:
  struct Block {
    std::size_t bytes;
    std::size_t usable;  ///< Distinguishes this block from a later one at the same address.
  };

  mutable std::mutex mutex_;
  std::map<Address, Block> blocks_;
};

}  // namespace ferry::check
