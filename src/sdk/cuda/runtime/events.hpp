#pragma once

#include "sdk/cuda/runtime/streams.hpp"

namespace ferry::cudart {

void require_event(cudaEvent_t event);
/// Returns the point at which the event was last recorded.
Point point_of(cudaEvent_t event);
/// Records the event. `submit` is given the command that reads the clock, and queues it at the
/// event's position.
Point record_event(cudaEvent_t event, const std::function<Point(Command)>& submit);
/// cudaDeviceReset calls this.
void destroy_events();

}  // namespace ferry::cudart
