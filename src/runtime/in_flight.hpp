#pragma once

#include <deque>
#include <exception>
#include <memory>
#include <mutex>

#include "backend/backend.hpp"

namespace ferry::detail {

/// Queued work that has outlived, or may outlive, the user's handle to something: an asynchronous
/// copy with its host memory, or the last work of a queue that is gone.
class InFlight {
 public:
  /// Keeps `resource`, which may be null, until `done` is.
  void add(std::shared_ptr<const backend::Event> done, std::shared_ptr<const void> resource);
  /// Lets go of what has finished. It blocks only where the device cannot say.
  void collect();
  /// In a handler that cannot throw: leaves its exception for wait().
  void keep_failure() noexcept;
  /// Throws too for work that failed and was let go of since the last call.
  void wait();
  /// Waits for each entry, whichever of them fail.
  void settle() noexcept;

 private:
  struct Entry {
    std::shared_ptr<const backend::Event> done;
    std::shared_ptr<const void> resource;
  };

  bool is_over(const backend::Event& event);
  void wait_regardless(const backend::Event& event) noexcept;

  std::mutex mutex_;
  std::exception_ptr failure_;
  std::deque<Entry> entries_;
};

}  // namespace ferry::detail
