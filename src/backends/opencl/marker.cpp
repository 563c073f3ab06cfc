#include "backends/opencl/marker.hpp"

namespace ferry::backend::opencl {
namespace {

/// Has the driver read the host's clock when the event is done.
std::future<std::chrono::nanoseconds> time_on_host(cl_event event) {
  using Promise = std::promise<std::chrono::nanoseconds>;
  const auto read_clock = [](cl_event, cl_int, void* promise) {
    const std::unique_ptr<Promise> owner(static_cast<Promise*>(promise));
    owner->set_value(std::chrono::steady_clock::now().time_since_epoch());
  };
  // The callback owns the promise, since it may come after the Marker is gone.
  auto* const promise = new Promise;
  std::future<std::chrono::nanoseconds> time = promise->get_future();
  const cl_int status = api().clSetEventCallback(event, CL_COMPLETE, read_clock, promise);
  if (status != CL_SUCCESS) delete promise;
  check(status, "timing an event");
  return time;
}

}  // namespace

Marker::Marker(const Context& context, cl_command_queue queue) : context_(context) {
  constexpr std::string_view doing = "recording an event";
  cl_event event = nullptr;
  context.check_call(api().clEnqueueMarkerWithWaitList(queue, 0, nullptr, &event), doing);
  event_.reset(event);
  if (!context.has_clock()) host_time_ = time_on_host(event);
  // A driver may hold work back until a flush, and then polling the event would never end.
  context.check_call(api().clFlush(queue), doing);
}

bool Marker::done() const {
  const auto status =
      query<cl_int>(api().clGetEventInfo, handle(), CL_EVENT_COMMAND_EXECUTION_STATUS);
  if (status < 0) context_.check_wait(status);
  return status == CL_COMPLETE;
}

void Marker::wait() const {
  cl_event event = handle();
  context_.check_wait(api().clWaitForEvents(1, &event));
}

double Marker::seconds_since(const Event& earlier) const {
  return std::chrono::duration<double>(time() - static_cast<const Marker&>(earlier).time()).count();
}

std::chrono::nanoseconds Marker::time() const {
  if (host_time_.valid()) return host_time_.get();
  return std::chrono::nanoseconds(
      query<cl_ulong>(api().clGetEventProfilingInfo, handle(), CL_PROFILING_COMMAND_END));
}

}  // namespace ferry::backend::opencl
