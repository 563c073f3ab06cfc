#include "sdk/cnrt/queues.hpp"

#include <bit>
#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "sdk/cnrt/devices.hpp"
#include "sdk/cnrt/status.hpp"
#include "sdk/simulator/streams.hpp"

namespace ferry::cnrt {
namespace {

using Clock = std::chrono::steady_clock;
using Lock = std::lock_guard<std::mutex>;

/// The work is run at this query, so that a polling loop ends.
constexpr int queries_before_done = 3;

struct Queue {
  int device = current_device();
  int queries = 0;
  std::shared_ptr<sdk::Stream> stream = std::make_shared<sdk::Stream>(sdk::Stream::Start::on_wait);
};

struct Notifier {
  int device = current_device();
  int queries = 0;
  sdk::Mark mark{};
  std::shared_ptr<Clock::time_point> time{};  // Null until it has been placed.
};

struct Device {
  Queue default_queue;
  std::vector<sdk::Mark> ends_of_destroyed_queues;
  std::optional<Refusal> failure;
};

/// A handle is a number that is never reused, so a stale one is always detected.
struct Tables {
  std::mutex mutex;
  std::uintptr_t last_handle = 0x1000;
  std::map<cnrtQueue_t, Queue> queues;
  std::map<cnrtNotifier_t, Notifier> notifiers;
  std::map<int, Device> devices;
};

Tables& tables() {
  static auto* const kept = new Tables;
  return *kept;
}

template <class Handle, class Object>
Handle add_to(std::map<Handle, Object>& table) {
  const Lock lock(tables().mutex);
  return table.try_emplace(std::bit_cast<Handle>(++tables().last_handle)).first->first;
}

// These two are called with the mutex held.

template <class Handle, class Object>
Object& find_in(std::map<Handle, Object>& table, Handle handle) {
  require(handle != nullptr, "the handle is null");
  const auto found = table.find(handle);
  require(found != table.end(), "the handle was destroyed, or never created", Failure::bad_handle);
  require_current(found->second.device);
  return found->second;
}

Queue& find_queue(cnrtQueue_t handle) {
  if (handle) return find_in(tables().queues, handle);
  Queue& queue = tables().devices[current_device()].default_queue;
  queue.device = current_device();
  return queue;
}

Queue look_up(cnrtQueue_t handle) {
  const Lock lock(tables().mutex);
  return find_queue(handle);
}

Notifier look_up(cnrtNotifier_t handle) {
  const Lock lock(tables().mutex);
  return find_in(tables().notifiers, handle);
}

void reach(const sdk::Mark& mark, int device) {
  mark.reach();
  const Lock lock(tables().mutex);
  if (auto failure = std::exchange(tables().devices[device].failure, {})) throw Refusal(*failure);
}

void poll(std::unique_lock<std::mutex> lock, const sdk::Mark& mark, auto& asked, Failure in_4) {
  // CNRT 6's header documents "busy" here, but programs for it test for "not ready".
  const Failure pending = speaks_as_4() ? in_4 : is_strict() ? Failure::busy : Failure::not_ready;
  if (!mark.is_reached() && ++asked.queries < queries_before_done) throw Refusal{pending};
  asked.queries = 0;
  const int device = asked.device;
  lock.unlock();
  reach(mark, device);
}

}  // namespace

cnrtQueue_t create_queue() { return add_to(tables().queues); }

void destroy_queue(cnrtQueue_t handle) {
  const Lock lock(tables().mutex);
  const Queue& queue = find_in(tables().queues, handle);
  if (const sdk::Mark end = queue.stream->end(); end.stream)
    tables().devices[queue.device].ends_of_destroyed_queues.push_back(end);
  tables().queues.erase(handle);
}

void submit(cnrtQueue_t handle, Work work) {
  const Queue queue = look_up(handle);
  queue.stream->submit([work = std::move(work), device = queue.device] {
    try {
      work();
    } catch (const Refusal& refusal) {
      const Lock lock(tables().mutex);
      tables().devices[device].failure = refusal;
    }
  });
}

void query_queue(cnrtQueue_t handle) {
  std::unique_lock lock(tables().mutex);
  Queue& queue = find_queue(handle);
  poll(std::move(lock), queue.stream->end(), queue, Failure::not_ready);
}

void finish_queue(cnrtQueue_t handle) {
  const Queue queue = look_up(handle);
  reach(queue.stream->end(), queue.device);
}

void run_queues(int ordinal) {
  std::unique_lock lock(tables().mutex);
  Device& device = tables().devices[ordinal];
  std::erase_if(device.ends_of_destroyed_queues, std::mem_fn(&sdk::Mark::is_reached));
  std::vector<sdk::Mark> ends = device.ends_of_destroyed_queues;
  for (const auto& [handle, queue] : tables().queues) {
    if (queue.device == ordinal) ends.push_back(queue.stream->end());
  }
  ends.push_back(device.default_queue.stream->end());
  lock.unlock();
  for (const sdk::Mark& end : ends) end.reach();
}

void finish_device(int ordinal) {
  run_queues(ordinal);
  reach({}, ordinal);
}

cnrtNotifier_t create_notifier() { return add_to(tables().notifiers); }

void destroy_notifier(cnrtNotifier_t handle) {
  const Lock lock(tables().mutex);
  find_in(tables().notifiers, handle);
  tables().notifiers.erase(handle);
}

void place_notifier(cnrtNotifier_t handle, cnrtQueue_t queue) {
  const Lock lock(tables().mutex);
  Notifier& notifier = find_in(tables().notifiers, handle);
  const auto time = std::make_shared<Clock::time_point>();
  notifier = {notifier.device, 0,
              find_queue(queue).stream->submit([time] { *time = Clock::now(); }), time};
}

void hold_back(cnrtQueue_t queue, cnrtNotifier_t until) {
  look_up(queue).stream->submit({}, {look_up(until).mark});
}

void query_notifier(cnrtNotifier_t handle) {
  std::unique_lock lock(tables().mutex);
  Notifier& notifier = find_in(tables().notifiers, handle);
  poll(std::move(lock), sdk::Mark(notifier.mark), notifier, Failure::busy);
}

void finish_notifier(cnrtNotifier_t handle) {
  const Notifier notifier = look_up(handle);
  reach(notifier.mark, notifier.device);
}

double seconds_between(cnrtNotifier_t start, cnrtNotifier_t end) {
  const auto time_of = [](cnrtNotifier_t handle) {
    const Notifier notifier = look_up(handle);
    require(notifier.time && notifier.mark.is_reached(),
            "a notifier has not been placed and waited for", Failure::driver);
    return *notifier.time;
  };
  return std::chrono::duration<double>(time_of(end) - time_of(start)).count();
}

}  // namespace ferry::cnrt
