#include "core/thread_pool.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <fstream>
#include <mutex>
#include <thread>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/text.hpp"

namespace ferry {
namespace {

constexpr std::size_t max_threads = 1024;

/// Waking a thread takes longer than a small job does, so a thread spins for this long before it
/// sleeps.
constexpr std::chrono::microseconds spin_time{30};

/// Returns whether `is_true` became true within spin_time.
bool spin_until(const auto& is_true) {
  if (is_true()) return true;
  const auto deadline = std::chrono::steady_clock::now() + spin_time;
  while (!is_true()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

struct Job {
  const std::function<void(std::size_t)>& task;
  const std::size_t count;
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> helpers = 0;  // Changed only under the pool's mutex.
  std::exception_ptr failure{};          // Guarded by the pool's mutex.
};

class Pool {
 public:
  explicit Pool(std::size_t workers) {
    try {
      for (std::size_t i = 0; i < workers; ++i) std::thread(&Pool::serve, this).detach();
    } catch (const std::system_error&) {
      // The process is at its thread limit. Callers run tasks too, so fewer helpers only cost time.
    }
  }

  void run(Job& job) {
    std::unique_lock lock = locked();
    open_jobs_.push_back(&job);
    lock.unlock();
    ++jobs_opened_;
    job_opened_.notify_all();

    work_on(job).unlock();
    if (!spin_until([&] { return job.helpers == 0; })) {
      lock.lock();
      helper_left_.wait(lock, [&] { return job.helpers == 0; });
    }
    if (job.failure) std::rethrow_exception(job.failure);
  }

 private:
  std::unique_lock<std::mutex> locked() {
    std::unique_lock lock(mutex_, std::defer_lock);
    if (!spin_until([&] { return lock.try_lock(); })) lock.lock();
    return lock;
  }

  void serve() {
    pthread_setname_np(pthread_self(), "ferry-worker");
    std::unique_lock lock(mutex_);
    while (true) {
      Job& job = next_job(lock);
      ++job.helpers;
      lock.unlock();
      lock = work_on(job);
      if (--job.helpers == 0) helper_left_.notify_all();
    }
  }

  Job& next_job(std::unique_lock<std::mutex>& lock) {
    while (open_jobs_.empty()) {
      const std::size_t seen = jobs_opened_;
      lock.unlock();
      const bool is_busy = spin_until([&] { return jobs_opened_ != seen; });
      lock = locked();
      if (!is_busy && open_jobs_.empty()) job_opened_.wait(lock);
    }
    return *open_jobs_.front();
  }

  /// Runs tasks until the job has none left to start, and closes it. Returns the pool's lock.
  std::unique_lock<std::mutex> work_on(Job& job) {
    std::exception_ptr failure;
    try {
      for (std::size_t index = job.next++; index < job.count; index = job.next++) job.task(index);
    } catch (...) {
      failure = std::current_exception();
      job.next = job.count;
    }
    std::unique_lock lock = locked();
    if (!job.failure) job.failure = std::move(failure);
    std::erase(open_jobs_, &job);
    return lock;
  }

  std::mutex mutex_;
  std::condition_variable job_opened_;
  std::condition_variable helper_left_;
  std::vector<Job*> open_jobs_;
  std::atomic<std::size_t> jobs_opened_ = 0;
};

// Never destroyed, so that it serves destructors that run at exit.
std::atomic<Pool*> current_pool;

Pool& pool() {
  static std::mutex creation;
  // A forked child has none of the workers, and perhaps a locked pool, so it makes a new one.
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { creation.lock(); }, [] { creation.unlock(); },
                     [] {
                       current_pool = nullptr;
                       creation.unlock();
                     });
  if (!current_pool) {
    const std::lock_guard lock(creation);
    if (!current_pool) current_pool = new Pool(thread_count() - 1);
  }
  return *current_pool;
}

/// Returns how many CPUs the container's quota is worth. More threads would only use the quota up
/// sooner, and then all be throttled together.
std::size_t cpus_in_quota() {
  std::size_t quota = 0;
  std::size_t period = 0;
  std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period;  // No quota is the word "max".
  return quota != 0 && period != 0 ? std::min(divide_up(quota, period), max_threads) : max_threads;
}

std::size_t find_thread_count() {
  if (const auto chosen = environment_number("FERRY_THREADS", 1, max_threads)) return *chosen;
  cpu_set_t allowed;
  const std::size_t cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                               ? static_cast<std::size_t>(CPU_COUNT(&allowed))
                               : std::thread::hardware_concurrency();
  return std::clamp<std::size_t>(cpus, 1, cpus_in_quota());
}

}  // namespace

std::size_t thread_count() {
  static const std::size_t count = find_thread_count();
  return count;
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (count == 1) task(0);
  if (count <= 1) return;
  Job job{.task = task, .count = count};
  pool().run(job);
}

void parallel_pieces(std::size_t size, std::size_t piece,
                     const std::function<void(std::size_t, std::size_t)>& task) {
  parallel_for(divide_up(size, piece),
               [&](std::size_t i) { task(i * piece, std::min(size, (i + 1) * piece)); });
}

}  // namespace ferry
