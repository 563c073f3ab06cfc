#include "executor/grid.hpp"

#include <algorithm>
#include <cfenv>
#include <utility>

#include "core/thread_pool.hpp"
#include "executor/signal_trap.hpp"
#include "executor/worker.hpp"

namespace ferry::executor {
namespace {

using namespace std::chrono_literals;

/// Returns whether the grid is so small that a program may count on all its blocks being resident
/// at once. If such blocks may wait for each other, a worker claims only one at a time.
bool could_be_resident(const ferry_sim::Configuration& configuration) {
  constexpr std::uint64_t most_blocks = 1056;
  constexpr std::uint64_t most_threads = std::uint64_t{132} * 2048;
  return configuration.is_cooperative ||
         volume(configuration.grid) <=
             std::min(most_blocks, most_threads / volume(configuration.block));
}

/// Returns how many blocks a worker claims at once: enough for the processor to stream through
/// memory, and few enough that the workers finish together.
std::uint64_t share_size_for(const ferry_sim::Configuration& configuration, bool may_wait) {
  if (may_wait && could_be_resident(configuration)) return 1;
  return std::clamp<std::uint64_t>(volume(configuration.grid) / (16 * thread_count()), 1,
                                   32768 / volume(configuration.block));
}

/// Keeps the host's rounding mode, traps and flushing of subnormals away from kernels.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&hosts_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { std::fesetenv(&hosts_); }

 private:
  std::fenv_t hosts_{};
};

Fault lack_of_threads() {
  return {ferry_sim::Failure::out_of_resources, "the system has no thread for each of its blocks"};
}

}  // namespace

Grid::Grid(const Launch& launch, Machine& machine, Observer* observer, BlockRange blocks,
           Order order)
    : launch_(launch),
      machine_(machine),
      observer_(observer),
      order_(order),
      warps_(observer ? WarpPlan{} : plan_warps(*launch.kernel, launch.configuration)),
      blocks_(std::min(blocks.last, volume(launch.configuration.grid))),
      share_size_(
          is_trial() ? 1
                     : share_size_for(launch.configuration, !warps_.code || warps_.code->may_wait)),
      next_block_(blocks.first) {}

void Grid::run() {
  if (next_block_ >= blocks_) return;
  if (observer_) {
    const SchedulerLock::Guard guard(observer_->scheduler_lock());
    work();
  } else {
    parallel_for(std::min<std::uint64_t>(thread_count(), blocks_ - next_block_),
                 [&](std::size_t) { work(); });
  }
  for (std::unique_lock lock(mutex_); !extra_workers_.empty(); lock.lock()) {
    std::thread worker = std::move(extra_workers_.back());
    extra_workers_.pop_back();
    lock.unlock();
    worker.join();
  }
}

void Grid::work() {
  if (next_block_ >= blocks_) return;
  const DefaultArithmetic arithmetic;
  std::optional<SignalStack> stack;
  if (SignalTrap::is_set()) stack.emplace();
  try {
    machine_.as_worker([&] { Worker::run(*this); });
  } catch (const std::bad_alloc&) {
    fail({ferry_sim::Failure::out_of_resources, "there is no memory for its threads"});
  }
}

Grid::Share Grid::claim() {
  const std::uint64_t first = next_block_.fetch_add(share_size_, std::memory_order_relaxed);
  if (is_trial() && first < blocks_) return {blocks_ - 1 - first, 1};
  return {first, first < blocks_ ? std::min(share_size_, blocks_ - first) : 0};
}

void Grid::fail(Fault fault) {
  const std::lock_guard lock(mutex_);
  if (!fault_) fault_ = std::move(fault);
  has_failed_ = true;
  barrier_passed_.notify_all();
}

void Grid::adopt(std::deque<Launch>& children) {
  const std::lock_guard lock(mutex_);
  std::ranges::move(children, std::back_inserter(children_));
  children.clear();
}

bool Grid::add_workers(std::uint64_t count) {
  try {
    for (; count > 0 && next_block_ < blocks_; --count)
      extra_workers_.emplace_back(&Grid::work, this);
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

bool Grid::can_begin_more() const {
  return next_block_ < blocks_ && could_be_resident(launch_.configuration);
}

void Grid::give_way() {
  // A trial looks for a thread that forgets to wait, so it gives up on a kernel that waits this
  // much.
  constexpr unsigned most_turns_in_trial = 256;
  constexpr unsigned most_waiting_blocks_in_trial = 48;
  if (is_trial() && (++turns_given_ > most_turns_in_trial ||
                     extra_workers_.size() > most_waiting_blocks_in_trial))
    return fail({ferry_sim::Failure::time_limit, "its blocks wait for each other"});
  if (can_begin_more()) return hand_to_new_worker();
  if (!is_trial()) observer_->scheduler_lock().note_idling();
  observer_->scheduler_lock().pass();
}

void Grid::hand_to_new_worker() {
  try {
    const std::lock_guard lock(mutex_);
    extra_workers_.reserve(extra_workers_.size() + 1);
    extra_workers_.push_back(observer_->scheduler_lock().start_next([this] { work(); }));
  } catch (const std::system_error&) {
    return fail(lack_of_threads());
  }
  observer_->scheduler_lock().pass();
}

void Grid::note_stall() {
  std::this_thread::yield();
  if (!can_begin_more()) return;
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  const std::uint64_t next = next_block_;
  if (std::exchange(stalled_at_block_, next) != next) stalled_since_ = now;
  if (now - stalled_since_ < 2ms) return;
  stalled_since_ = now;
  add_workers(extra_workers_.size() + 1);
}

void Grid::wait_for_all_blocks() {
  std::unique_lock lock(mutex_);
  const bool is_first = barriers_ == 0 && waiting_blocks_ == 0;
  if (is_first && !observer_ && !add_workers(blocks_)) {
    lock.unlock();
    return fail(lack_of_threads());
  }
  const std::uint64_t barrier = barriers_;
  ++waiting_blocks_;
  pass_barrier_if_full();
  const auto is_over = [&] { return barriers_ != barrier || has_failed(); };
  if (!observer_) return barrier_passed_.wait(lock, is_over);
  lock.unlock();
  while (!is_over()) can_begin_more() ? hand_to_new_worker() : observer_->scheduler_lock().pass();
}

void Grid::note_block_end() {
  if (!launch_.configuration.is_cooperative) return;
  const std::lock_guard lock(mutex_);
  ++ended_blocks_;
  pass_barrier_if_full();
}

void Grid::pass_barrier_if_full() {
  if (waiting_blocks_ + ended_blocks_ < blocks_) return;
  if (std::exchange(waiting_blocks_, 0) != 0 && observer_) observer_->grid_barrier_passed();
  ++barriers_;
  barrier_passed_.notify_all();
}

}  // namespace ferry::executor
