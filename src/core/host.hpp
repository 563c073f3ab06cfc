#pragma once

#include <cstddef>
#include <memory>

namespace ferry {

std::size_t host_memory_bytes();

/// Returns the size of a core's private cache, or 0 if the system does not say.
std::size_t core_cache_bytes();

/// Whether every page of these bytes belongs to the process. It costs a system call.
bool is_mapped(const void* start, std::size_t bytes);

/// Returns false for a page that is unmapped or merely reserved. Drivers and allocators reserve
/// gigabytes of address space that cannot be read.
bool is_readable(const void* address);

/// Allocates memory that is aligned for any element. A large block gets huge pages, which avoid
/// most page faults and TLB misses. Throws Error::Kind::out_of_memory.
void* allocate_host(std::size_t bytes);
/// Up to 64 MiB of large blocks are kept for the next use, since the system clears fresh pages more
/// slowly than a Mirror fills them.
void free_host(void* block, std::size_t bytes) noexcept;

/// Faults in fresh memory now, with each huge page touched by only one thread. If several threads
/// faulted on the same huge page, the kernel would clear a page for each and keep only one.
void touch_pages(void* start, std::size_t bytes);

struct Free {
  void operator()(void* block) const { free_host(block, bytes); }
  std::size_t bytes;
};
using HostBlock = std::unique_ptr<std::byte, Free>;

inline HostBlock make_host_block(std::size_t bytes) {
  return {static_cast<std::byte*>(allocate_host(bytes)), Free{bytes}};
}

/// An allocator for vectors that may grow large, which then get huge pages.
template <class T>
struct HostAllocator {
  using value_type = T;

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_host(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) { free_host(block, count * sizeof(T)); }
  bool operator==(const HostAllocator&) const = default;
};

}  // namespace ferry
