#pragma once

#include <ferry/detail/access.hpp>
#include <memory>
#include <utility>

namespace ferry {

class Device;

/// A point in a queue's work.
class FERRY_API Event : detail::MoveOnly {
 public:
  bool done() const;
  void wait() const;
  /// Waits for both events, which must be of one device, and returns the time between them. It uses
  /// the device's clock if there is one, and else the host's.
  double seconds_since(const Event& earlier) const;

 private:
  friend struct detail::Access;
  explicit Event(std::shared_ptr<detail::EventState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::EventState> state_;
};

/// Work runs in the order in which it was queued. Only events order the work of two queues.
class FERRY_API Queue : detail::MoveOnly {
 public:
  Device device() const;

  /// An event that is done once all the work queued so far is.
  Event record() const;
  /// Holds back later work on this queue until `event` is done. Does not block the host.
  void wait_for(const Event& event) const;
  /// Blocks until the queue is empty, and throws if any of its work failed.
  void wait() const;

 private:
  friend struct detail::Access;
  explicit Queue(std::shared_ptr<detail::QueueState> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::QueueState> state_;
};

}  // namespace ferry
