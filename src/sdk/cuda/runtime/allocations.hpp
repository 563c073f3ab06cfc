#pragma once

#include <ferry_sim/api.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "sdk/simulator/heap.hpp"

namespace ferry::cudart {

/// An allocation, or other memory that is registered with the device.
struct AllocationInfo {
  enum class Kind {
    device,
    managed,
    pinned,
    registered,   ///< The program's own, through cudaHostRegister.
    from_kernel,  ///< By malloc or new in a kernel.
    variable,     ///< __device__ or __constant__.
    managed_variable,
  };

  const std::byte* start;
  std::size_t bytes;
  Kind kind;
  /// A pool counts the allocation's bytes as used while this lives.
  std::shared_ptr<void> charge{};

  bool is_managed() const { return kind == Kind::managed || kind == Kind::managed_variable; }
  std::size_t bytes_from(const void* address) const {
    return bytes - static_cast<std::size_t>(static_cast<const std::byte*>(address) - start);
  }
};

/// All memory that the device knows of. Its functions fail by throwing a Refusal.
class Allocations {
 public:
  using Kind = AllocationInfo::Kind;

  /// Returns null if `bytes` is 0.
  void* allocate(std::size_t bytes, Kind kind, std::shared_ptr<void> charge = {});
  /// Registers memory that the program owns.
  void add(const AllocationInfo& allocation);
  /// Removes the allocation that starts at `pointer`, or refuses with `code` if there is none of
  /// these kinds. The memory stays valid until release().
  AllocationInfo remove(const void* pointer, std::initializer_list<Kind> kinds, cudaError_t code);
  void release(const AllocationInfo& allocation);
  /// Releases all but the program's variables.
  void reset();

  std::optional<AllocationInfo> find(const void* address) const;
  /// Returns whether a kernel may be given this address, which is so if it is in or just past
  /// memory that the device knows.
  bool is_reachable(const void* address) const;

  std::size_t capacity() const { return capacity_; }
  std::size_t available() const;
  sdk::Heap& device_heap() { return device_heap_; }

  /// cudaLimitMallocHeapSize
  std::atomic<std::size_t> kernel_heap_limit = std::size_t{8} << 20;
  /// Once this is set, the size of the kernels' heap cannot be changed.
  std::atomic<bool> has_used_kernel_heap = false;

 private:
  static std::size_t find_capacity();
  void reserve(std::size_t bytes, Kind kind);
  sdk::Heap& heap_for(Kind kind);
  std::size_t& usage_of(Kind kind);

  const std::size_t capacity_ = find_capacity();
  sdk::Heap device_heap_{sdk::Heap::Seal::key};
  sdk::Heap open_heap_{sdk::Heap::Seal::none};

  mutable std::mutex mutex_;
  std::map<const void*, AllocationInfo> by_start_;
  std::size_t used_bytes_ = 0;
  std::size_t kernel_heap_bytes_ = 0;
};

Allocations& allocations();

/// Calls Allocations::remove for the program's call of `function`, and tells the checker of a
/// refusal.
AllocationInfo take_allocation(void* pointer, std::initializer_list<AllocationInfo::Kind> kinds,
                               cudaError_t code, const char* function);

}  // namespace ferry::cudart
