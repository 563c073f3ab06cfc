#include "runtime/queue.hpp"

namespace ferry {
namespace detail {

struct EventState {
  std::shared_ptr<DeviceState> device;
  const backend::Queue* queue;  // Only a key for the launch log: the queue may be destroyed.
  LaunchLog::Mark mark;
  std::unique_ptr<backend::Event> event;
};

Queue make_queue(const std::shared_ptr<DeviceState>& device, backend::Queue& queue) {
  return Access::make<Queue>(std::make_shared<QueueState>(device, queue));
}

}  // namespace detail

namespace {

using detail::state_of;

const backend::Event& event_on(const detail::DeviceState& device, const Event& event) {
  const detail::EventState& state = *state_of(event, "Event");
  if (state.device.get() != &device) {
    refuse(fmt::format("the event belongs to {}", state.device->info().id),
           "Between two devices, wait on the host with Event::wait().");
  }
  return *state.event;
}

}  // namespace

bool Event::done() const {
  const detail::EventState& state = *state_of(*this, "Event");
  return state.device->attempt([&] { return state.event->done(); });
}

void Event::wait() const {
  const detail::EventState& state = *state_of(*this, "Event");
  state.device->attempt([&] {
    state.event->wait();
    state.device->launches().clear(state.queue, state.mark);
    state.device->in_flight().collect();
  });
}

double Event::seconds_since(const Event& earlier) const {
  const detail::EventState& state = *state_of(*this, "Event");
  return state.device->attempt([&] {
    const backend::Event& start = event_on(*state.device, earlier);
    earlier.wait();
    wait();
    return state.event->seconds_since(start);
  });
}

Device Queue::device() const {
  return detail::Access::make<Device>(state_of(*this, "Queue")->device);
}

Event Queue::record() const {
  const detail::QueueState& state = *state_of(*this, "Queue");
  return state.device->attempt([&] {
    return detail::Access::make<Event>(std::make_shared<detail::EventState>(detail::EventState{
        state.device, &state.queue, state.device->launches().mark(), state.queue.record()}));
  });
}

void Queue::wait_for(const Event& event) const {
  const detail::QueueState& state = *state_of(*this, "Queue");
  state.device->attempt([&] { state.queue.wait_for(event_on(*state.device, event)); });
}

void Queue::wait() const {
  const detail::QueueState& state = *state_of(*this, "Queue");
  state.device->attempt([&] { state.device->wait(state.queue); });
}

Queue Device::default_queue() const {
  return detail::make_queue(state_of(*this), state_of(*this)->default_queue());
}

Queue Device::create_queue() const {
  const auto& device = state_of(*this);
  return device->attempt([&] {
    return detail::make_queue(device, device->add_queue(device->backend().create_queue()));
  });
}

void Device::wait() const {
  detail::DeviceState& device = *state_of(*this);
  device.attempt([&] { device.wait_all(); });
}

}  // namespace ferry
