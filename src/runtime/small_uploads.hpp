#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "backends/backend.hpp"
#include "core/arithmetic.hpp"

namespace ferry::detail {

/// Lets small uploads return early, since most of their time is spent waiting. The bytes are copied
/// to pinned memory and queued, and any later work that could see the buffer waits for them
/// instead.
class SmallUploads {
 public:
  static constexpr std::size_t max_bytes = 32 * kib;
  static constexpr std::size_t block_bytes = 512 * kib;

  SmallUploads(backend::Device& device, backend::Queue& queue) : device_(device), queue_(queue) {}

  /// Queues the upload. Returns false if the pinned block has no room just now.
  bool try_upload(backend::Span to, const void* from);
  /// Holds back the later work of `other` until the uploads so far have arrived.
  void go_before(backend::Queue& other);
  void wait();

  void enable(bool is_enabled);
  std::size_t bytes() const;

 private:
  std::byte* find_room(std::size_t bytes);
  bool all_arrived();

  backend::Device& device_;
  backend::Queue& queue_;
  std::atomic<bool> any_under_way_ = false;

  mutable std::mutex mutex_;
  bool is_enabled_ = false;
  std::unique_ptr<backend::Memory> block_;
  std::size_t used_ = 0;
  std::shared_ptr<const backend::Event> last_;
};

}  // namespace ferry::detail
