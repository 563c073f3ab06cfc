// The fake driver's streams and events. Work is never pending, so there is nothing to wait for.
#include <chrono>
#include <optional>

#include "fakes/cuda/machine.hpp"

namespace fake_cuda {

struct Event {
  std::optional<std::chrono::steady_clock::time_point> time;  // Once it has been recorded.
};

namespace {

Table<Stream>& streams() { return the<Table<Stream>>(); }
Table<Event>& events() { return the<Table<Event>>(); }

}  // namespace

void require_stream(const Context& context, Stream* stream) {
  if (stream) streams().find(context, stream);
}

std::size_t stream_and_event_count() { return streams().size() + events().size(); }

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

Status cuStreamCreate(Stream** stream, unsigned /*flags*/) {
  return answer_in_context([&](Context& context) { *stream = streams().add(context); });
}
Status cuStreamDestroy_v2(Stream* stream) {
  return answer([&] { streams().remove(stream); });
}
Status cuStreamGetCtx(Stream* stream, const Context** owner) {
  return answer_in_context(
      [&](Context& context) { *owner = stream ? &streams().owner_of(stream) : &context; });
}
Status cuStreamWaitEvent(Stream* stream, Event* event, unsigned /*flags*/) {
  return answer_in_context([&](Context& context) {
    require_stream(context, stream);
    events().owner_of(event);
  });
}
Status cuStreamSynchronize(Stream* stream) {
  return answer_in_context([&](Context& context) { require_stream(context, stream); });
}

Status cuEventCreate(Event** event, unsigned /*flags*/) {
  return answer_in_context([&](Context& context) { *event = events().add(context); });
}
Status cuEventDestroy_v2(Event* event) {
  return answer([&] { events().remove(event); });
}
Status cuEventRecord(Event* event, Stream* stream) {
  return answer_in_context([&](Context& context) {
    require_stream(context, stream);
    events().find(context, event).time = std::chrono::steady_clock::now();
  });
}
Status cuEventQuery(Event* event) {
  return answer_in_context([&](Context& context) { events().find(context, event); });
}
Status cuEventSynchronize(Event* event) {
  return answer_in_context([&](Context& context) { events().find(context, event); });
}
Status cuEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  return answer_in_context([&](Context& context) {
    const auto time_of = [&](Event* event) {
      const auto& time = events().find(context, event).time;
      if (!time) throw Status{Status::invalid_handle};
      return *time;
    };
    *milliseconds = std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count();
  });
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace fake_cuda
