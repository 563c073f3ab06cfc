#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "core/protection_key.hpp"

namespace ferry::sdk {

/// A heap that is laid out as a GPU's is, with small blocks side by side and large ones in whole 2
/// MiB pages, so it tolerates a small overrun just as a GPU does. A sealed heap faults on any
/// access that is made while no Access object has opened it.
class Heap {
 public:
  /// How the heap is protected. A protection key opens it to one thread, at no cost. Page
  /// protection, the fallback where the processor has no keys, opens it to all threads while any
  /// has an Access.
  enum class Seal { none, key, pages };

  explicit Heap(Seal seal, std::size_t capacity = SIZE_MAX / 2);
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  /// Returns a block that is aligned to 512 bytes, or null if that would exceed the capacity or the
  /// system has no memory.
  void* allocate(std::size_t bytes);
  void release(void* pointer, std::size_t bytes);
  std::size_t bytes_left() const;
  /// Whether the address is in the heap's pages, allocated or not.
  bool holds(const void* address) const;

  /// Protects pages that the checker has allocated as if they were this heap's own. Each Access to
  /// all of the heap may cost a system call for each, so those past a limit are left open.
  void seal(void* start, std::size_t bytes);
  /// Opens them for good. Does nothing for any other address.
  void unseal(const void* start);

  class Access {
   public:
    /// Opens the whole heap.
    explicit Access(Heap& heap) : Access(heap, nullptr, true) {}
    /// Opens at least the block at `address`, if that is in this heap.
    Access(Heap& heap, const void* address) : Access(heap, address, false) {}
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;
    ~Access();

   private:
    Access(Heap& heap, const void* address, bool is_to_all);

    Heap& heap_;
    const void* address_;
    bool is_to_all_;
    std::optional<KeyAccess> by_key_;
  };

 private:
  struct Mapping {
    std::size_t bytes;
    bool is_own = true;
    int openings = 0;
  };
  /// By their first byte, margins included.
  using Mappings = std::map<std::byte*, Mapping, std::less<>>;

  void* find_room(std::size_t bytes);
  std::byte* map(std::size_t bytes);
  bool add(std::byte* start, Mapping mapping);
  void protect(const Mappings::value_type& mapping) const;
  void count_opening(const void* address, bool is_to_all, int change);

  const int key_;
  const Seal seal_;
  mutable std::mutex mutex_;
  std::size_t bytes_left_;
  Mappings mappings_;
  int openings_of_all_ = 0;
  std::map<std::size_t, std::vector<void*>> free_blocks_;  // By size.
  std::byte* slab_ = nullptr;
  std::size_t slab_bytes_left_ = 0;
};

}  // namespace ferry::sdk
