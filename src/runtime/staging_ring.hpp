#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "backends/backend.hpp"
#include "core/arithmetic.hpp"

namespace ferry::detail {

/// Null if the system will pin no more: a copy can do without.
std::unique_ptr<backend::Memory> pin_if_possible(backend::Device& device, std::size_t bytes);

/// The pinned blocks through which a device copies ordinary memory.
class StagingRing {
 public:
  static constexpr std::size_t block_bytes = 2 * mib;

  /// Blocks that one copy has to itself.
  class Lease {
   public:
    /// For a copy of `bytes`. It is empty if the ring is off, or all in use.
    Lease(StagingRing& ring, std::size_t bytes);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    std::size_t bytes() const { return blocks_.size() * block_bytes; }
    /// Contiguous up to the next multiple of block_bytes.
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
  /// Blocks that are leased go when they come back.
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
