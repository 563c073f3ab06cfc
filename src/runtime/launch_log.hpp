#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "backends/backend.hpp"

namespace ferry::detail {

/// The kernels that no wait has yet shown to have succeeded: the suspects when a device faults.
class LaunchLog {
 public:
  /// A position in the sequence of launches. Take a mark before a wait, since other threads may
  /// launch during the wait.
  using Mark = std::uint64_t;

  void add(const backend::Queue& queue, const std::string& kernel);
  Mark mark() const;
  /// Clears the launches before `mark` on `queue`, or on all queues if that is null.
  void clear(const backend::Queue* queue, Mark mark);

  /// Each name once, the most recently launched last.
  std::vector<std::string> suspects() const;

 private:
  struct Entry {
    const backend::Queue* queue;
    std::string kernel;
    Mark last_launch;
  };

  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
  Mark launches_ = 0;
  bool dropped_some_ = false;
};

}  // namespace ferry::detail
