#pragma once

#include "runtime/device_state.hpp"

namespace ferry::detail {

class QueueState {
 public:
  QueueState(std::shared_ptr<DeviceState> owner, backend::Queue& backend_queue)
      : device(std::move(owner)), queue(backend_queue) {}
  QueueState(const QueueState&) = delete;
  QueueState& operator=(const QueueState&) = delete;
  ~QueueState() { device->remove_queue(queue); }

  const std::shared_ptr<DeviceState> device;
  backend::Queue& queue;
};

/// Makes a public Queue for a backend queue that `device` owns.
Queue make_queue(const std::shared_ptr<DeviceState>& device, backend::Queue& queue);

}  // namespace ferry::detail
