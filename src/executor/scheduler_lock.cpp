#include "executor/scheduler_lock.hpp"

#include <memory>
#include <utility>

namespace ferry::executor {

void SchedulerLock::take() {
  std::unique_lock lock(mutex_);
  if (!std::exchange(is_taken_, true))
    return holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  Waiter me;
  line_.push_back(&me);
  wait(me, lock);
}

void SchedulerLock::drop() {
  const std::lock_guard lock(mutex_);
  call_next();
}

void SchedulerLock::pass() {
  std::unique_lock lock(mutex_);
  Waiter me;
  line_.push_back(&me);
  call_next();
  wait(me, lock);
}

void SchedulerLock::without(const std::function<void()>& work) {
  drop();
  work();
  take();
}

void SchedulerLock::forget_other_threads() {
  std::construct_at(&mutex_);
  std::construct_at(&line_);
}

std::thread SchedulerLock::start_next(std::function<void()> work) {
  const std::lock_guard lock(mutex_);
  const auto waiter = std::make_shared<Waiter>();
  std::thread thread([this, waiter, work = std::move(work)] {
    std::unique_lock own_lock(mutex_);
    wait(*waiter, own_lock);
    own_lock.unlock();
    work();
    drop();
  });
  line_.push_front(waiter.get());
  return thread;
}

void SchedulerLock::wait(Waiter& waiter, std::unique_lock<std::mutex>& lock) {
  waiter.called.wait(lock, [&] { return waiter.has_it; });
  holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
}

void SchedulerLock::call_next() {
  holder_.store({}, std::memory_order_relaxed);
  is_taken_ = !line_.empty();
  if (line_.empty()) return;
  line_.front()->has_it = true;
  line_.front()->called.notify_one();
  line_.pop_front();
}

}  // namespace ferry::executor
