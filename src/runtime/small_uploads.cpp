#include "runtime/small_uploads.hpp"

#include <cstring>
#include <ferry/error.hpp>
#include <utility>

#include "runtime/staging_ring.hpp"

namespace ferry::detail {

bool SmallUploads::try_upload(backend::Span to, const void* from) {
  const std::lock_guard lock(mutex_);
  std::byte* const room = find_room(round_up(to.bytes, max_element_alignment));
  if (!room) return false;
  std::memcpy(room, from, to.bytes);
  queue_.upload(to, room);
  try {
    last_ = queue_.record();
  } catch (const Error&) {
    queue_.finish();  // Nothing else would know that the room is in use.
    throw;
  }
  any_under_way_ = true;
  return true;
}

std::byte* SmallUploads::find_room(std::size_t bytes) {
  if (!is_enabled_) return nullptr;
  if (!block_) {
    block_ = pin_if_possible(device_, block_bytes);
    is_enabled_ = block_ != nullptr;
    if (!block_) return nullptr;
  }
  if (used_ + bytes > block_bytes && !all_arrived()) return nullptr;
  return static_cast<std::byte*>(block_->native()) + std::exchange(used_, used_ + bytes);
}

bool SmallUploads::all_arrived() {
  if (last_ && !last_->done()) return false;
  last_ = nullptr;
  used_ = 0;
  any_under_way_ = false;
  return true;
}

void SmallUploads::go_before(backend::Queue& other) {
  if (!any_under_way_ || &other == &queue_) return;
  const std::lock_guard lock(mutex_);
  if (!all_arrived()) other.wait_for(*last_);
}

void SmallUploads::wait() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const backend::Event> last = last_;
  lock.unlock();
  if (last) last->wait();
}

void SmallUploads::enable(bool is_enabled) {
  const std::lock_guard lock(mutex_);
  is_enabled_ = is_enabled;
  if (is_enabled) return;
  if (last_) last_->wait();
  if (all_arrived()) block_ = nullptr;
}

std::size_t SmallUploads::bytes() const {
  const std::lock_guard lock(mutex_);
  return block_ ? block_bytes : 0;
}

}  // namespace ferry::detail
