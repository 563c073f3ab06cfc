#include "sdk/cuda/runtime/events.hpp"

#include <chrono>

#include "sdk/cuda/runtime/capture.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/handles.hpp"

using namespace ferry::cudart;
using Clock = std::chrono::steady_clock;

struct CUevent_st {
  bool is_timed;
  Point point{};
  /// Null until the event is recorded. The value is valid once `point` has been reached.
  std::shared_ptr<Clock::time_point> time{};
  /// Set if the event was last recorded in a capture. `point` and `time` are then out of date.
  std::optional<CapturedPoint> captured{};
};

using Events = Handles<CUevent_st>;

namespace {

CUevent_st outside_capture(cudaEvent_t event) {
  CUevent_st state = Events::copy_of(event);
  if (state.captured) refuse_captured_event(*state.captured);
  return state;
}

Point point_to_wait_for(cudaEvent_t event) {
  Point point = outside_capture(event).point;
  forbid_unless_relaxed();
  return point;
}

}  // namespace

void ferry::cudart::require_event(cudaEvent_t event) { Events::copy_of(event); }
Point ferry::cudart::point_of(cudaEvent_t event) { return Events::copy_of(event).point; }

Point ferry::cudart::record_event(cudaEvent_t event, const std::function<Point(Command)>& submit) {
  const auto time = std::make_shared<Clock::time_point>(Clock::now());
  Point point = submit({{}, [time](const auto&) { *time = Clock::now(); }});
  Events::with(event, [&](CUevent_st& state) {
    state.point = point;
    state.time = time;
    state.captured.reset();
  });
  return point;
}

void ferry::cudart::destroy_events() { Events::destroy_all(); }

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call([&] {
    require(event && flags < 8);
    require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0);
    *event = Events::create({(flags & cudaEventDisableTiming) == 0});
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call([&] { Events::destroy(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call([&] {
    if (is_capturing(stream)) {
      const CapturedPoint end = captured_end_of(stream);
      return Events::with(event, [&](CUevent_st& state) { state.captured = end; });
    }
    record_event(event, [&](Command command) {
      // In an idle stream, the event completes at once. Programs that time host code with events
      // rely on that.
      return is_idle(stream) && !checker() ? Point{} : enqueue(stream, std::move(command));
    });
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  if (flags == 0) return cudaEventRecord(event, stream);
  return call([&] {
    require(flags == cudaEventRecordExternal);
    require(is_capturing(stream), cudaErrorIllegalState);
    require_event(event);
    capture(stream, {{.type = cudaGraphNodeTypeEventRecord, .eventRecord = {event}}});
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call([&] {
    const Point point = point_to_wait_for(event);
    require(point.mark.is_reached(), cudaErrorNotReady);
    finish({{}, point.operation});
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] { finish(point_to_wait_for(event)); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return call([&] {
    require(milliseconds);
    const CUevent_st first = outside_capture(start);
    const CUevent_st last = outside_capture(stop);
    require(first.is_timed && last.is_timed && first.time && last.time,
            cudaErrorInvalidResourceHandle);
    require(first.point.mark.is_reached() && last.point.mark.is_reached(), cudaErrorNotReady);
    *milliseconds = std::chrono::duration<float, std::milli>(*last.time - *first.time).count();
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call([&] {
    require(flags <= cudaEventWaitExternal);
    require(flags == 0 || is_capturing(stream), cudaErrorIllegalState);
    const CUevent_st state = Events::copy_of(event);
    if (flags != 0)
      return capture(stream, {{.type = cudaGraphNodeTypeWaitEvent, .eventWait = {event}}});
    if (state.captured) return wait_in_capture(stream, *state.captured);
    if (!is_capturing(stream)) {
      enqueue(stream, {}, state.point);
    } else if (state.time) {
      refuse_in_capture(stream, cudaErrorStreamCaptureIsolation);
    }
  });
}
