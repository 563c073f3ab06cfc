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

/// A public Queue on one that `device` holds.
Queue make_queue(const std::shared_ptr<DeviceState>& device, backend::Queue& queue);

}  // namespace ferry::detail
