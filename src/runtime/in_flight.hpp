#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "backends/backend.hpp"
#include "core/first_failure.hpp"

namespace ferry::detail {

/// Queued work that has outlived, or may outlive, the user's handle to something: an asynchronous
/// copy with its host memory, or the last work of a queue that is gone.
class InFlight {
 public:
  /// Keeps `resource`, which may be null, until `done` is.
  void add(std::shared_ptr<const backend::Event> done, std::shared_ptr<const void> resource);
  /// Lets go of what has finished. It blocks only where the device cannot say.
  void collect();
  /// Waits for every entry, and then throws if one of those waits failed.
  void wait();

  /// In a handler that cannot throw: leaves its exception for throw_kept_failure().
  void keep_failure() noexcept;
  /// Throws that, or the failure of work that collect() has let go of, once.
  void throw_kept_failure();

 private:
  struct Entry {
    std::shared_ptr<const backend::Event> done;
    std::shared_ptr<const void> resource;
  };

  bool is_over(const backend::Event& event);

  std::mutex mutex_;
  FirstFailure failure_;
  std::deque<Entry> entries_;
};

}  // namespace ferry::detail
