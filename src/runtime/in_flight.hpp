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
  /// Keeps `resource`, which may be null, alive until the event `done` completes.
  void add(std::shared_ptr<const backend::Event> done, std::shared_ptr<const void> resource);
  /// Releases the entries that have finished. It blocks only if querying an event fails.
  void collect();
  /// Waits for every entry, and then throws if one of those waits failed.
  void wait();

  /// Keeps the current exception for throw_kept_failure(). Call it in a catch block that must not
  /// throw.
  void keep_failure() noexcept;
  /// Throws, once, any failure that keep_failure() or collect() has kept.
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
