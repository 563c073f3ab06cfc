#include "sdk/simulator/streams.hpp"

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

namespace ferry::sdk {
namespace {

constexpr std::chrono::milliseconds patience{20};

/// Never destroyed, since a stream's thread may outlast main().
struct Shared {
  Shared();

  std::mutex mutex;
  std::condition_variable command_done;
};

Shared& shared() {
  static auto* const kept = new Shared;
  return *kept;
}

Shared::Shared() {
  // Hold the mutex across a fork, or the child could inherit it locked by a thread that it does not
  // have.
  const auto unlock = [] { shared().mutex.unlock(); };
  pthread_atfork([] { shared().mutex.lock(); }, unlock, unlock);
}

thread_local int commands_under_way = 0;

}  // namespace

// NOLINTBEGIN(misc-no-recursion): a stream runs those that it waits for, and so each at most once.
void Mark::reach() const {
  if (stream) stream->run_until(commands);
}

bool Mark::is_reached() const {
  const std::lock_guard lock(shared().mutex);
  if (!stream || stream->done_ >= commands) return true;
  if (!std::exchange(stream->is_hurried_, true)) stream->hurried_.notify_one();
  return false;
}

void Mark::await(const std::function<bool()>& gives_up) const {
  while (!is_reached() && !gives_up()) {
    std::unique_lock lock(shared().mutex);
    if (stream->thread_process_ == 0) {
      lock.unlock();
      return reach();
    }
    shared().command_done.wait_for(lock, std::chrono::milliseconds(1),
                                   [&] { return stream->done_ >= commands; });
  }
}

Mark Stream::submit(std::function<void()> work, std::vector<Mark> after) {
  const std::lock_guard lock(shared().mutex);
  waiting_.push_back({std::move(work), std::move(after)});
  Mark mark{shared_from_this(), ++submitted_};
  if (start_ == Start::on_wait) return mark;
  try {
    if (thread_process_ == getpid()) return mark;
    // After a fork, the parent's thread is gone but the condition variable still counts it as
    // waiting, so make a new one.
    if (std::exchange(thread_process_, 0) != 0) std::construct_at(&hurried_);
    std::thread(&Stream::run_unattended, shared_from_this()).detach();
    thread_process_ = getpid();
  } catch (const std::system_error&) {
    // The work still runs when it is waited for.
  }
  return mark;
}

Mark Stream::end() {
  const std::lock_guard lock(shared().mutex);
  return done_ == submitted_ ? Mark{} : Mark{shared_from_this(), submitted_};
}

bool Stream::is_working() { return commands_under_way > 0; }

void Stream::run_until(std::uint64_t commands) {
  std::unique_lock lock(shared().mutex);
  while (true) {
    shared().command_done.wait(lock, [&] { return done_ >= commands || !is_busy_; });
    if (done_ >= commands) return;
    is_busy_ = true;
    Command command = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    ++commands_under_way;
    for (const Mark& mark : command.after) mark.reach();
    if (command.work) command.work();
    command = {};
    --commands_under_way;
    lock.lock();
    is_busy_ = false;
    ++done_;
    shared().command_done.notify_all();
  }
}

// NOLINTEND(misc-no-recursion)

void Stream::run_unattended() {
  std::unique_lock lock(shared().mutex);
  for (bool was_idle = false; !was_idle || done_ < submitted_;) {
    std::uint64_t overdue = submitted_;
    was_idle = done_ == submitted_;
    hurried_.wait_for(lock, patience, [&] { return is_hurried_; });
    if (std::exchange(is_hurried_, false)) overdue = submitted_;
    lock.unlock();
    run_until(overdue);
    lock.lock();
  }
  thread_process_ = 0;
}

}  // namespace ferry::sdk
