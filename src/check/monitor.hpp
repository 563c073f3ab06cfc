#pragma once

#include <array>

#include "executor/observed.hpp"

namespace ferry::check {

struct Call;

/// The checker, as the host code of a checked build sees it.
class Monitor {
 public:
  virtual void host_accessed(const ferry_sim::Access& access, const Call* call) = 0;
  virtual void host_allocated(const void* block, std::size_t bytes) = 0;
  /// Returns false if freeing the block would damage the heap.
  virtual bool host_may_free(const void* block) = 0;

  // These forward the host's synchronisation to Order, which describes each event. A thread that
  // ends releases `key`.
  virtual void host_released(const void* object) = 0;
  virtual void host_acquired(const void* object) = 0;
  virtual void host_thread_created(const void* start) = 0;
  virtual void host_thread_began(const void* start) = 0;
  virtual void host_thread_ended(const void* key) = 0;
  virtual void host_thread_joined(const void* start) = 0;

  /// Returns false if the host's accesses to this address certainly need not be reported.
  bool may_watch(std::uintptr_t address) const {
    return allocations.holds(address) ||
           __atomic_load_n(&watchers[address / page_bytes % buckets], __ATOMIC_RELAXED) != 0;
  }

  static constexpr std::size_t page_bytes = 4096;
  static constexpr std::size_t buckets = 1 << 16;

  ferry_sim::Range allocations;
  bool has_had_threads = false;  ///< Set before a second thread starts.
  /// Counts the watched pages outside `allocations`, hashed by page number.
  std::array<unsigned, buckets> watchers{};

 protected:
  ~Monitor() = default;
};

}  // namespace ferry::check
