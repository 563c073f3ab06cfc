#include <chrono>

#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/handles.hpp"
#include "sdk/cuda/runtime/streams.hpp"

using namespace ferry::cudart;
using Clock = std::chrono::steady_clock;

struct CUevent_st {
  bool is_timed;
  Point point{};
  /// Null until it is recorded, and written by the time the mark is reached.
  std::shared_ptr<Clock::time_point> time{};
};

using Events = Handles<CUevent_st>;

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
    const auto time = std::make_shared<Clock::time_point>(Clock::now());
    // An idle stream gets there at once, which a program that times the host with events needs.
    const Point point = is_idle(stream) && !checker()
                            ? Point{}
                            : enqueue(stream, {}, [time](const auto&) { *time = Clock::now(); });
    Events::with(event, [&](CUevent_st& state) {
      state.point = point;
      state.time = time;
    });
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  if (flags == 0) return cudaEventRecord(event, stream);
  // An external event is for a stream that is being captured into a graph.
  return note(flags == cudaEventRecordExternal ? cudaErrorIllegalState : cudaErrorInvalidValue);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call([&] {
    const Point point = Events::copy_of(event).point;
    require(point.mark.is_reached(), cudaErrorNotReady);
    finish({{}, point.operation});
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] { finish(Events::copy_of(event).point); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  return call([&] {
    require(milliseconds);
    const CUevent_st first = Events::copy_of(start);
    const CUevent_st last = Events::copy_of(stop);
    require(first.is_timed && last.is_timed && first.time && last.time,
            cudaErrorInvalidResourceHandle);
    require(first.point.mark.is_reached() && last.point.mark.is_reached(), cudaErrorNotReady);
    *milliseconds = std::chrono::duration<float, std::milli>(*last.time - *first.time).count();
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return call([&] {
    require(flags <= cudaEventWaitExternal);
    require(flags == 0, cudaErrorIllegalState);
    enqueue(stream, {}, {}, Events::copy_of(event).point);
  });
}
