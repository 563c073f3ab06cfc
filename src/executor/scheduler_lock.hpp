#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace ferry::executor {

/// A first-come, first-served lock, so that the work done under it has the same order on every run.
/// The thread that holds it may take it again.
class SchedulerLock {
 public:
  class Guard {
   public:
    explicit Guard(SchedulerLock& lock) : lock_(lock.is_mine() ? nullptr : &lock) {
      if (lock_) lock_->take();
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() {
      if (lock_) lock_->drop();
    }

   private:
    SchedulerLock* lock_;
  };

  bool is_mine() const {
    return holder_.load(std::memory_order_relaxed) == std::this_thread::get_id();
  }

  // pass(), without() and start_next() are for the thread that holds the lock.

  /// Lets every waiting thread have a turn, and then takes the lock again.
  void pass();
  void without(const std::function<void()>& work);
  /// Starts a thread that goes to the front of the queue, and runs `work` while it holds the lock.
  std::thread start_next(std::function<void()> work);

  /// Empties the queue. Call this in the child of a fork, where no other thread is left.
  void forget_other_threads();

  /// Records that the holder cannot make progress until another thread does something.
  void note_idling() { ++idlings_; }
  std::uint64_t idlings() const { return idlings_; }

 private:
  struct Waiter {
    std::condition_variable called;
    bool has_it = false;
  };

  void take();
  void drop();
  void wait(Waiter& waiter, std::unique_lock<std::mutex>& lock);
  void call_next();

  std::mutex mutex_;
  bool is_taken_ = false;
  std::deque<Waiter*> line_;
  std::atomic<std::thread::id> holder_;
  std::atomic<std::uint64_t> idlings_ = 0;
};

}  // namespace ferry::executor
