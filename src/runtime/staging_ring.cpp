#include "runtime/staging_ring.hpp"

#include <algorithm>
#include <ferry/error.hpp>

namespace ferry::detail {
namespace {

// A lease is larger than the copying cores' caches, but leaves part of the ring for a second copy.
constexpr std::size_t max_lease_bytes = 48 * mib;

// Pinning a byte takes as long as the driver's copy of about five. At this rate, even a copy that
// grows the ring beats the driver.
constexpr std::size_t bytes_copied_per_byte_pinned = 16;

}  // namespace

std::unique_ptr<backend::Memory> pin_if_possible(backend::Device& device, std::size_t bytes) {
  try {
    return device.allocate_pinned(bytes);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::out_of_memory) throw;
    return nullptr;
  }
}

StagingRing::Lease::Lease(StagingRing& ring, std::size_t bytes) : ring_(ring) {
  const std::size_t wanted = divide_up(std::min(bytes, max_lease_bytes), block_bytes);
  blocks_.reserve(wanted);
  const std::lock_guard lock(ring.mutex_);
  ring.grow(wanted, divide_up(bytes, bytes_copied_per_byte_pinned * block_bytes));
  // The longest unused come first, since they are the least likely to be in a cache.
  for (; blocks_.size() < wanted && !ring.free_.empty(); ring.free_.pop_front()) {
    blocks_.push_back(std::move(ring.free_.front()));
  }
}

StagingRing::Lease::~Lease() {
  const std::lock_guard lock(ring_.mutex_);
  std::ranges::move(blocks_, std::back_inserter(ring_.free_));
  ring_.shrink_to_limit();
}

void StagingRing::grow(std::size_t blocks_wanted, std::size_t most_to_add) {
  const std::size_t most = std::min(max_blocks_, blocks_ + most_to_add);
  for (; free_.size() < blocks_wanted && blocks_ < most; ++blocks_) {
    std::unique_ptr<backend::Memory> block = pin_if_possible(device_, block_bytes);
    if (!block) return;
    free_.push_back(std::move(block));
  }
}

void StagingRing::shrink_to_limit() {
  for (; blocks_ > max_blocks_ && !free_.empty(); --blocks_) free_.pop_back();
}

std::size_t StagingRing::bytes() const {
  const std::lock_guard lock(mutex_);
  return blocks_ * block_bytes;
}

void StagingRing::set_limit(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  max_blocks_ = bytes / block_bytes;
  shrink_to_limit();
}

}  // namespace ferry::detail
