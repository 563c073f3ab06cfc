#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include "sdk/simulator/heap.hpp"

namespace ferry::cnrt {

/// An allocation. Queued work shares ownership of it, so a program that frees it too soon gets an
/// error, where a real device would corrupt other data.
struct Block {
  static constexpr int pinned = -1;

  Block(int device_or_pinned, std::size_t size);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() { heap.release(reserved, bytes); }

  const int device;
  sdk::Heap& heap;
  const std::size_t bytes;
  /// The block in the heap, which keeps the count of used bytes. In a checked build, the program
  /// gets the checker's memory at `start` instead.
  void* const reserved;
  std::byte* start;
  std::atomic<bool> is_freed = false;
};

/// Returns null if `bytes` is 0.
void* allocate(int device_or_pinned, std::size_t bytes);
void release(void* pointer, bool is_pinned);

/// The allocation that holds the address, or null.
std::shared_ptr<Block> find_block(const void* address);

}  // namespace ferry::cnrt
