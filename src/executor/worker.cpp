#include "executor/worker.hpp"

#include <algorithm>
#include <memory>

#include "core/arithmetic.hpp"
#include "core/thread_pool.hpp"
#include "executor/printf.hpp"

namespace ferry::executor {
namespace {

thread_local Worker* running_worker = nullptr;

/// Workers that are kept for their stacks. Never destroyed, so that kernels can run at exit.
struct Spares {
  std::mutex mutex;
  std::vector<std::unique_ptr<Worker>> workers;
};

Spares& spares() {
  static auto* const kept = new Spares;
  return *kept;
}

std::unique_ptr<Worker> take_spare() {
  const std::lock_guard lock(spares().mutex);
  if (spares().workers.empty()) return std::make_unique<Worker>();
  std::unique_ptr<Worker> worker = std::move(spares().workers.back());
  spares().workers.pop_back();
  return worker;
}

/// The lanes of the warp that starts at thread `first` which belong to threads below `count`.
Lanes lanes_below(unsigned count, unsigned first) {
  return static_cast<Lanes>(
      (std::uint64_t{1} << (std::clamp(count, first, first + warp_lanes) - first)) - 1);
}

}  // namespace

Worker* Worker::running() { return running_worker; }

void Worker::run(Grid& grid) {
  std::unique_ptr<Worker> worker = take_spare();
  worker->work_on(grid);
  const std::lock_guard lock(spares().mutex);
  if (!grid.has_failed() && spares().workers.size() < thread_count())
    spares().workers.push_back(std::move(worker));
}

void Worker::work_on(Grid& launched) {
  grid_ = &launched;
  jump = Fiber::jump;
  grid = launched.launch().configuration.grid;
  size = launched.launch().configuration.block;
  const std::unique_ptr<BlockObserver> observer =
      launched.observer() ? launched.observer()->observe_blocks(*this) : nullptr;
  observer_ = observer.get();
  own_stack = {};
  thread_count_ = static_cast<unsigned>(volume(size));
  warp_count_ = static_cast<unsigned>(divide_up(thread_count_, warp_lanes));
  knows_indices_ = false;
  share_ = {};
  if (!begin_block()) return;
  fiber_ = &fresh_fiber();
  running_worker = this;
  take(home_.switch_to(*fiber_));
  running_worker = nullptr;
  idle_fibers_.push_back(fiber_);
}

/// A fiber's whole life.
void Worker::run_threads() {
  const Launch& launched = grid_->launch();
  while (true) {
    first = has_waited() ? threads_[rank_].index : Index{};
    frame = nullptr;
    launched.kernel->run(launched.arguments.data(), *this);
    if (has_waited() && rank_ != nobody) continue;
    end_block();
    if (!begin_block()) leave();
  }
}

/// A thread that has not begun takes over this fiber, and one that waits has its own.
Worker::FiberSwitch Worker::end_thread() {
  threads_[rank_].fiber = nullptr;
  warp().end(rank_ % warp_lanes);
  if (!pick_thread()) rank_ = nobody;
  if (rank_ == nobody || !threads_[rank_].fiber) return {};
  idle_fibers_.push_back(fiber_);
  return hand_over();
}

bool Worker::begin_block() {
  if (grid_->has_failed()) return false;
  if (share_.count == 0) {
    share_ = grid_->claim();
    if (share_.count == 0) return false;
    index = index_of(share_.first, grid);
  } else if (++index.x == grid.x) {
    index = index_of(share_.first, grid);
  }
  ++share_.first;
  --share_.count;
  row_end = size.x;
  ++block_serial_;
  stalls_ = 0;
  if (observer_) observer_->block_began();
  return true;
}

void Worker::end_block() {
  if (observer_) observer_->block_ended();
  if (!children_.empty()) grid_->adopt(children_);
  grid_->note_block_end();
}

unsigned Worker::thread_rank() const {
  if (has_waited()) return rank_;
  const Index thread = *thread_index;
  // A kernel that overruns its shared memory may have overwritten the index.
  return std::min((thread.z * size.y + thread.y) * size.x + thread.x, thread_count_ - 1);
}

/// The threads before the current one have ended, and those after it have not begun.
void Worker::begin_waiting() {
  rank_ = thread_rank();
  warp_index_ = rank_ / warp_lanes;
  row_end = 0;
  if (!std::exchange(knows_indices_, true)) {
    for (unsigned rank = 0; rank < thread_count_; ++rank)
      threads_[rank].index = index_of(rank, size);
  }
  for (unsigned i = 0; i < warp_count_; ++i) {
    const Lanes present = lanes_below(thread_count_, i * warp_lanes);
    warps_[i].reset(present & ~lanes_below(rank_, i * warp_lanes),
                    present & ~lanes_below(rank_ + 1, i * warp_lanes));
  }
}

Fiber& Worker::fresh_fiber() {
  if (idle_fibers_.empty()) {
    try {
      idle_fibers_.reserve(max_block_threads);
      const ferry_sim::Range stack = fibers_.emplace_back(fibers_.size()).stack();
      stacks_[stack.start + stack.bytes] = stack;
      idle_fibers_.push_back(&fibers_.back());
    } catch (const std::bad_alloc&) {
      if (running_worker != this) throw;
    }
    if (idle_fibers_.empty())
      fail(ferry_sim::Failure::out_of_resources, "there is no memory for a thread's stack");
  }
  Fiber& fiber = *idle_fibers_.back();
  idle_fibers_.pop_back();
  fiber.start([](void* worker) { static_cast<Worker*>(worker)->run_threads(); }, this);
  return fiber;
}

void Worker::leave() { take(fiber_->switch_to(home_)); }

void Worker::fail(ferry_sim::Failure failure, const char* message) {
  if (observer_) observer_->failed(thread_rank(), failure, message);
  grid_->fail({failure,
               {},
               index,
               index_of(thread_rank(), size),
               message ? message : "the checker stopped it"});
  leave();
}

bool Worker::launch(const ferry_sim::Kernel& kernel, const ferry_sim::Configuration& configuration,
                    const void* arguments) {
  const auto* const bytes = static_cast<const std::byte*>(arguments);
  Launch child{&kernel, configuration, {bytes, bytes + kernel.argument_bytes}};
  const bool is_valid = is_launchable(kernel, configuration);
  grid_->machine().note_child(child, is_valid);
  if (is_valid) children_.push_back(std::move(child));
  return is_valid;
}

int Worker::print(const char* format, const void* arguments) {
  if (!format) return -1;
  const Printed printed = format_packed(format, static_cast<const std::byte*>(arguments));
  for (const std::string_view text : printed.strings) {
    if (!observer_ || !frame) break;
    observe(
        {{.kind = ferry_sim::Access::Kind::read, .is_aggregate = true}, text.data(), text.size()},
        frame->site);
  }
  grid_->machine().print(printed.text);
  return printed.argument_count;
}

void Worker::run_children() {
  // This thread's shared memory and indices are in use, so they need another.
  std::thread runner([&] {
    for (; !children_.empty() && !grid_->has_failed(); children_.pop_front()) {
      if (auto fault = execute(children_.front(), grid_->machine())) grid_->fail(std::move(*fault));
    }
  });
  observer_ ? grid_->observer()->scheduler_lock().without([&] { runner.join(); }) : runner.join();
  if (observer_) observer_->block_resumed();
  if (grid_->has_failed()) leave();
}

}  // namespace ferry::executor
