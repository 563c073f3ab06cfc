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
    if (!failure_) failure_ = std::current_exception();
  }
  wait_regardless(event);  // Only the question may have failed, with the work still running.
  return true;
}

void InFlight::wait_regardless(const backend::Event& event) noexcept {
  try {
    event.wait();
  } catch (const std::exception&) {
    if (!failure_) failure_ = std::current_exception();
  }
}

void InFlight::settle() noexcept {
  const std::lock_guard lock(mutex_);
  for (const Entry& entry : entries_) wait_regardless(*entry.done);
}

void InFlight::collect() {
  std::vector<Entry> finished;  // Destroyed after the lock is: freeing memory can be slow.
  const std::lock_guard lock(mutex_);
  while (!entries_.empty() && is_over(*entries_.front().done)) {
    finished.push_back(std::move(entries_.front()));
    entries_.pop_front();
  }
}

void InFlight::keep_failure() noexcept {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = std::current_exception();
}

void InFlight::wait() {
  std::unique_lock lock(mutex_);
  const std::deque<Entry> pending = entries_;
  lock.unlock();
  for (const Entry& entry : pending) entry.done->wait();
  collect();
  lock.lock();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace ferry::detail
