#pragma once

#include <chrono>
#include <future>

#include "backends/opencl/context.hpp"

namespace ferry::backend::opencl {

/// An event that is done once all the work queued before it is.
class Marker final : public Event {
 public:
  Marker(const Context& context, cl_command_queue queue);

  bool done() const override;
  void wait() const override;
  double seconds_since(const Event& earlier) const override;

  cl_event handle() const { return event_.get(); }

 private:
  /// When it was done, by the device's clock or else by the host's.
  std::chrono::nanoseconds time() const;

  const Context& context_;
  Owned<cl_event> event_;
  std::shared_future<std::chrono::nanoseconds> host_time_;  // Only on a device with no clock.
};

}  // namespace ferry::backend::opencl
