#include "sdk/cuda/runtime/streams.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <map>

#include "sdk/cuda/runtime/callbacks.hpp"
#include "sdk/cuda/runtime/capture.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/embedded.hpp"
#include "sdk/cuda/runtime/handles.hpp"
#include "sdk/cuda/runtime/output.hpp"

struct CUstream_st {
  static inline std::atomic<ferry::check::StreamId> next_id = ferry::check::legacy_stream + 1;

  unsigned flags = cudaStreamDefault;
  std::shared_ptr<ferry::sdk::Stream> work = std::make_shared<ferry::sdk::Stream>();
  ferry::check::StreamId id = next_id++;
  /// A program can read these back, and they change nothing here.
  using Attributes = std::map<cudaStreamAttrID, cudaStreamAttrValue>;
  std::shared_ptr<Attributes> attributes = std::make_shared<Attributes>();
};

namespace ferry::cudart {
namespace {

using Streams = Handles<CUstream_st>;
constexpr int greatest_priority = -5;

struct Device {
  Device() {
    // At exit, run the work that nothing has waited for, so that its faults are reported.
    std::atexit([] {
      withhold_output();
      query(finish_device);
      explain_withheld_output();
    });
  }

  const CUstream_st legacy{.id = check::legacy_stream};
  std::mutex mutex;
  /// The streams that may have work left, destroyed ones too, and whether each is blocking.
  std::map<std::shared_ptr<sdk::Stream>, bool> active;
};

Device& the_device() {
  static auto* const kept = new Device;
  return *kept;
}

// NOLINTBEGIN(performance-no-int-to-ptr): CUDA's special handles are small numbers.
CUstream_st resolve(cudaStream_t stream) {
  if (is_legacy(stream) || executor::in_kernel()) return the_device().legacy;
  if (stream && stream != cudaStreamPerThread) return Streams::copy_of(stream);
  thread_local const CUstream_st own;
  return own;
}
// NOLINTEND(performance-no-int-to-ptr)

/// The ends of the streams that have work left.
std::vector<sdk::Mark> ends_of(bool only_blocking) {
  std::vector<sdk::Mark> ends;
  std::erase_if(the_device().active, [&](const auto& entry) {
    const sdk::Mark end = entry.first->end();
    if (end.stream && (entry.second || !only_blocking)) ends.push_back(end);
    return !end.stream;
  });
  return ends;
}

/// What new work in the stream comes after. The legacy stream and blocking ones wait for each
/// other.
std::vector<sdk::Mark> predecessors(const CUstream_st& stream) {
  if (stream.work == the_device().legacy.work) return ends_of(true);
  if (stream.flags == cudaStreamNonBlocking) return {stream.work->end()};
  return {stream.work->end(), the_device().legacy.work->end()};
}

/// What a wait for the stream covers.
std::vector<sdk::Mark> work_in(cudaStream_t handle) {
  const CUstream_st stream = resolve(handle);
  const std::lock_guard lock(the_device().mutex);
  return stream.work == the_device().legacy.work ? ends_of(true) : std::vector{stream.work->end()};
}

/// Waits for a command in a checked build, since work that runs as it is issued has the same order
/// on every run. It stops waiting if the work seems to be waiting for the host.
void see_through(const sdk::Mark& mark, std::uint64_t idlings_before) {
  if (sdk::Stream::is_working()) return;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(50);
  mark.await([&] {
    return checker()->engine().scheduler_lock().idlings() != idlings_before ||
           (running_callbacks > 0 && std::chrono::steady_clock::now() > deadline);
  });
}

void note_wait_for(cudaStream_t handle) {
  if (!checker() || executor::in_kernel()) return;
  const CUstream_st stream = resolve(handle);
  checker()->operations().host_waits_for_stream(stream.id, stream.flags != cudaStreamNonBlocking);
}

void require_settable(cudaStreamAttrID attribute) {
  require(std::ranges::count(
              std::array{cudaStreamAttributeAccessPolicyWindow,
                         cudaStreamAttributeSynchronizationPolicy, cudaStreamAttributePriority,
                         cudaStreamAttributeMemSyncDomain, cudaStreamAttributeMemSyncDomainMap},
              attribute) != 0);
}

cudaStreamAttrValue attribute_of(cudaStream_t handle, cudaStreamAttrID attribute) {
  require_settable(attribute);
  const CUstream_st stream = resolve(handle);
  const std::lock_guard lock(the_device().mutex);
  return (*stream.attributes)[attribute];
}

void set_attribute(cudaStream_t handle, cudaStreamAttrID attribute, cudaStreamAttrValue value) {
  require_settable(attribute);
  if (attribute == cudaStreamAttributePriority)
    value.priority = std::clamp(value.priority, greatest_priority, 0);
  const CUstream_st stream = resolve(handle);
  const std::lock_guard lock(the_device().mutex);
  (*stream.attributes)[attribute] = value;
}

void forbid_wait_in_capture(cudaStream_t stream) {
  forbid_in_capture(stream);
  forbid_unless_relaxed();
}

}  // namespace

thread_local bool null_stream_is_per_thread = false;

bool is_legacy(cudaStream_t stream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return stream ? stream == cudaStreamLegacy : !null_stream_is_per_thread;
}

void require_stream(cudaStream_t stream) { resolve(stream); }
void destroy_streams() { Streams::destroy_all(); }

StreamIdentity identity_of(cudaStream_t handle) {
  const CUstream_st stream = resolve(handle);
  return {stream.id, stream.flags != cudaStreamNonBlocking};
}

Point enqueue(cudaStream_t handle, Command command, const Point& after) {
  if (executor::in_kernel()) {
    executor::run_children_now();
    if (command.work) command.work(nullptr);
    return {};
  }
  check::OperationPtr operation;
  if (checker()) {
    const auto [id, is_blocking] = identity_of(handle);
    operation =
        checker()->operations().submit(id, is_blocking, command.function, after.operation.get());
  }
  return enqueue_as(operation, handle, std::move(command), after.mark);
}

Point enqueue_as(const check::OperationPtr& operation, cudaStream_t handle, Command command,
                 const sdk::Mark& after) {
  const CUstream_st stream = resolve(handle);
  if (operation && command.on_submit) command.on_submit(operation);
  const std::uint64_t idlings = operation ? checker()->engine().scheduler_lock().idlings() : 0;
  std::unique_lock lock(the_device().mutex);
  std::vector<sdk::Mark> marks = predecessors(stream);
  marks.push_back(after);
  the_device().active[stream.work] = stream.flags != cudaStreamNonBlocking;
  const sdk::Mark mark = stream.work->submit(
      [operation, work = std::move(command.work)] {
        try {
          if (work) work(operation);
        } catch (const Error& error) {
          if (!embedded()) throw;
          embedded()->note_failure(error);
        }
        if (operation) checker()->operations().end(*operation);
      },
      std::move(marks));
  lock.unlock();
  if (operation) see_through(mark, idlings);
  // A GPU's queue has a limited length, so a caller that is far ahead has to wait.
  constexpr std::uint64_t most_waiting = 1024;
  if (mark.commands > most_waiting && !sdk::Stream::is_working())
    sdk::Mark{mark.stream, mark.commands - most_waiting}.reach();
  return {mark, operation};
}

bool is_idle(cudaStream_t handle) {
  const CUstream_st stream = resolve(handle);
  const std::lock_guard lock(the_device().mutex);
  return std::ranges::none_of(predecessors(stream),
                              [](const sdk::Mark& mark) { return mark.stream != nullptr; });
}

void finish(const Point& point) {
  // A callback that waited for its own stream would wait for ever.
  require(!point.mark.stream || !sdk::Stream::is_working(), cudaErrorNotPermitted);
  point.mark.reach();
  flush_output();
  if (point.operation) checker()->operations().host_waits_for(point.operation.get());
  require(sticky_error() == cudaSuccess, sticky_error());
}

void finish_device() {
  if (executor::in_kernel()) return executor::run_children_now();
  std::unique_lock lock(the_device().mutex);
  const std::vector<sdk::Mark> ends = ends_of(false);
  lock.unlock();
  require(!sdk::Stream::is_working(), cudaErrorNotPermitted);
  for (const sdk::Mark& end : ends) end.reach();
  if (checker()) checker()->operations().host_waits_for(nullptr);
  finish({});
}

}  // namespace ferry::cudart

using namespace ferry::cudart;

cudaError_t cudaDeviceSynchronize() {
  return call([] {
    forbid_during_any_capture();
    finish_device();
  });
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithPriority(stream, 0, 0);
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return call([&] {
    require(stream && flags <= cudaStreamNonBlocking);
    *stream = Streams::create({flags});
    set_attribute(*stream, cudaStreamAttributePriority, {.priority = priority});
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return call([&] {
    if (least) *least = 0;
    if (greatest) *greatest = greatest_priority;
  });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return call([&] { out(flags) = resolve(stream).flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return call([&] { out(priority) = attribute_of(stream, cudaStreamAttributePriority).priority; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return call([&] { out(id) = resolve(stream).id; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return call([&] {
    require_stream(stream);
    out(device) = 0;
  });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue* value) {
  return call([&] { set_attribute(stream, attribute, out(value)); });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue* value) {
  return call([&] { out(value) = attribute_of(stream, attribute); });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return call([&] {
    const CUstream_st source = resolve(from);
    const CUstream_st target = resolve(to);
    const std::lock_guard lock(the_device().mutex);
    *target.attributes = *source.attributes;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call([&] {
    abandon_capture_from(stream);
    Streams::destroy(stream);
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call([&] {
    forbid_wait_in_capture(stream);
    for (const ferry::sdk::Mark& end : work_in(stream))
      require(end.is_reached(), cudaErrorNotReady);
    note_wait_for(stream);
    finish({});
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&] {
    forbid_wait_in_capture(stream);
    for (const ferry::sdk::Mark& end : work_in(stream)) finish({end});
    note_wait_for(stream);
    finish({});
  });
}
