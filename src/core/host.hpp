#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace ferry {

std::size_t host_memory_bytes();

/// The cache that each core has to itself, or 0 if the system does not say.
std::size_t core_cache_bytes();

/// Whether every page of these bytes belongs to the process. It costs a system call.
bool is_mapped(const void* start, std::size_t bytes);

/// Aligned for any element, and to be given to free(). A large block gets huge pages, which spare
/// it most page faults and TLB misses. Throws Error::Kind::out_of_memory.
void* allocate_host(std::size_t bytes);

struct Free {
  void operator()(void* block) const { std::free(block); }
};
using HostBlock = std::unique_ptr<std::byte, Free>;

inline HostBlock make_host_block(std::size_t bytes) {
  return HostBlock(static_cast<std::byte*>(allocate_host(bytes)));
}

/// For vectors that may grow large.
template <class T>
struct HostAllocator {
  using value_type = T;

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_host(count * sizeof(T))); }
  void deallocate(T* block, std::size_t) { std::free(block); }
  bool operator==(const HostAllocator&) const = default;
};

}  // namespace ferry
