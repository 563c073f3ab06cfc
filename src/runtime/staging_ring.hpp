#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "backends/backend.hpp"
#include "core/arithmetic.hpp"

namespace ferry::detail {

/// Allocates pinned memory, or returns null if the system will pin no more. A copy can do without.
std::unique_ptr<backend::Memory> pin_if_possible(backend::Device& device, std::size_t bytes);

/// The pinned blocks through which a device copies ordinary memory.
class StagingRing {
 public:
  static constexpr std::size_t block_bytes = 2 * mib;

  /// Blocks that one copy has to itself.
  class Lease {
   public:
    /// Leases blocks for a copy of `bytes`. The lease is empty if the ring is disabled or all in
    /// use.
    Lease(StagingRing& ring, std::size_t bytes);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    std::size_t bytes() const { return blocks_.size() * block_bytes; }
    /// Returns the address of `offset`. Memory is contiguous only up to the next multiple of
    /// block_bytes.
    std::byte* at(std::size_t offset) const {
      return static_cast<std::byte*>(blocks_[offset / block_bytes]->native()) +
             offset % block_bytes;
    }

   private:
    StagingRing& ring_;
    std::vector<std::unique_ptr<backend::Memory>> blocks_;
  };

  explicit StagingRing(backend::Device& device) : device_(device) {}

  std::size_t bytes() const;
  /// Frees any blocks over the limit. Leased blocks are freed when they are returned.
  void set_limit(std::size_t bytes);

 private:
  void grow(std::size_t blocks_wanted, std::size_t most_to_add);
  void shrink_to_limit();

  backend::Device& device_;
  mutable std::mutex mutex_;
  std::size_t max_blocks_ = 0;
  std::size_t blocks_ = 0;
  std::deque<std::unique_ptr<backend::Memory>> free_;
};

}  // namespace ferry::detail
