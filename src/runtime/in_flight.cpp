#include "runtime/in_flight.hpp"

#include <ferry/error.hpp>
#include <vector>

namespace ferry::detail {
namespace {

/// Work that failed is over too. Reporting that is left to a wait.
bool is_over(const backend::Event& event) {
  try {
    return event.done();
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

void InFlight::add(std::shared_ptr<const backend::Event> done,
                   std::shared_ptr<const void> resource) {
  {
    const std::lock_guard lock(mutex_);
    entries_.push_back({std::move(done), std::move(resource)});
  }
  collect();
}

void InFlight::collect() {
  std::vector<Entry> finished;  // Destroyed after the lock is: freeing memory can be slow.
  const std::lock_guard lock(mutex_);
  while (!entries_.empty() && is_over(*entries_.front().done)) {
    finished.push_back(std::move(entries_.front()));
    entries_.pop_front();
  }
}

void InFlight::wait() {
  std::unique_lock lock(mutex_);
  if (entries_.empty()) return;
  const std::deque<Entry> pending = entries_;
  lock.unlock();
  for (const Entry& entry : pending) entry.done->wait();
  collect();
}

}  // namespace ferry::detail
