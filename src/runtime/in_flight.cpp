#include "runtime/in_flight.hpp"

#include <ferry/error.hpp>
#include <utility>
#include <vector>

namespace ferry::detail {

void InFlight::add(std::shared_ptr<const backend::Event> done,
                   std::shared_ptr<const void> resource) {
  {
    const std::lock_guard lock(mutex_);
    entries_.push_back({std::move(done), std::move(resource)});
  }
  collect();
}

bool InFlight::is_over(const backend::Event& event) {
  try {
    return event.done();
  } catch (const Error&) {
    failure_.keep_current();
  }
  // The query may have failed while the work is still running, so wait for the work.
  failure_.run([&] { event.wait(); });
  return true;
}

void InFlight::collect() {
  std::vector<Entry> finished;  // Destroyed after unlocking, since freeing memory can be slow.
  const std::lock_guard lock(mutex_);
  while (!entries_.empty() && is_over(*entries_.front().done)) {
    finished.push_back(std::move(entries_.front()));
    entries_.pop_front();
  }
}

void InFlight::wait() {
  std::unique_lock lock(mutex_);
  const std::deque<Entry> pending = entries_;
  lock.unlock();
  FirstFailure failure;
  for (const Entry& entry : pending) failure.run([&] { entry.done->wait(); });
  failure.rethrow();
  collect();
}

void InFlight::keep_failure() noexcept {
  const std::lock_guard lock(mutex_);
  failure_.keep_current();
}

void InFlight::throw_kept_failure() {
  const std::lock_guard lock(mutex_);
  failure_.rethrow();
}

}  // namespace ferry::detail
