#include "executor/worker.hpp"

#include <algorithm>
#include <memory>

#include "core/thread_pool.hpp"
#include "executor/lane_worker.hpp"
#include "executor/printf.hpp"
#include "executor/warp_worker.hpp"

namespace ferry::executor {
namespace {

thread_local Worker* running_worker = nullptr;

/// Idle workers, which are kept so that later launches can reuse their stacks.
struct Spares {
  std::mutex mutex;
  std::vector<std::unique_ptr<Worker>> workers;
};

}  // namespace

Worker* Worker::running() { return running_worker; }

void Worker::run(Grid& grid) {
  grid.warps().code ? run_as<WarpWorker>(grid) : run_as<LaneWorker>(grid);
}

template <class Kind>
void Worker::run_as(Grid& grid) {
  // Never destroyed, so that kernels can run at exit.
  static Spares& spares = *new Spares;
  std::unique_ptr<Worker> worker;
  if (const std::lock_guard lock(spares.mutex); !spares.workers.empty()) {
    worker = std::move(spares.workers.back());
    spares.workers.pop_back();
  }
  if (!worker) worker = std::make_unique<Kind>();
  worker->work_on(grid);
  const std::lock_guard lock(spares.mutex);
  if (!grid.has_failed() && spares.workers.size() < thread_count())
    spares.workers.push_back(std::move(worker));
}

void Worker::work_on(Grid& launched) {
  grid_ = &launched;
  jump = Fiber::jump;
  grid = launched.launch().configuration.grid;
  size = launched.launch().configuration.block;
  dynamic_shared_bytes = static_cast<unsigned>(launched.launch().configuration.shared_bytes);
  multiprocessors = gpu().multiprocessors;
  const std::unique_ptr<BlockObserver> observer =
      launched.observer() ? launched.observer()->observe_blocks(*this) : nullptr;
  checks = observer_ = observer.get();
  own_stack = {};
  share_ = {};
  block_threads_ = static_cast<unsigned>(volume(size));
  begin_launch();
  if (!begin_block()) return;
  fiber_ = &fresh_fiber();
  if (observer_) own_stack = fiber_->stack();
  running_worker = this;
  take(home_.switch_to(*fiber_));
  running_worker = nullptr;
  idle_fibers_.push_back(fiber_);
  idle_fibers_.insert(idle_fibers_.end(), parked_fibers_.begin(), parked_fibers_.end());
  parked_fibers_.clear();
}

/// The entry function of every fiber.
void Worker::run_blocks() {
  do {
    run_threads();
    end_block();
  } while (begin_block());
  leave();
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
  stalls_ = 0;
  begin_threads();
  if (observer_) observer_->block_began();
  return true;
}

void Worker::end_block() {
  if (observer_) observer_->block_ended();
  if (!children_.empty()) grid_->adopt(children_);
  grid_->note_block_end();
}

unsigned Worker::rank_of_index() const {
  const Index thread = *thread_index;
  // A kernel that overruns its shared memory may have overwritten the index.
  return std::min((thread.z * size.y + thread.y) * size.x + thread.x, block_threads_ - 1);
}

Fiber& Worker::fresh_fiber() {
  if (idle_fibers_.empty()) {
    try {
      idle_fibers_.reserve(max_block_threads);
      parked_fibers_.reserve(max_block_threads);
      const ferry_sim::Range stack = fibers_.emplace_back(stack_bytes_, fibers_.size()).stack();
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
  fiber.start([](void* worker) { static_cast<Worker*>(worker)->run_blocks(); }, this);
  return fiber;
}

void Worker::leave() { take(fiber_->switch_to(home_)); }

/// Most stalls end once the block's own warps have had a turn, so other blocks get a turn only
/// after many stalls. Counting stalls, and not timing them, makes each observed run the same.
void Worker::stall() {
  if (grid_->has_failed()) leave();
  if (++stalls_ < most_stalls) return;
  stalls_ = 0;
  if (!observer_) return grid_->note_stall();
  grid_->give_way();
  observer_->block_resumed();
}

void Worker::wait_for_grid(unsigned ordinal) {
  if (!is_cooperative())
    fail(ferry_sim::Failure::trap, "the grid can sync only after cudaLaunchCooperativeKernel");
  // The first thread to arrive waits on behalf of the whole block, so the others need not.
  if (grid_barriers != ordinal) return;
  ++grid_barriers;
  grid_->wait_for_all_blocks();
  if (grid_->has_failed()) leave();
  if (observer_) observer_->block_resumed();
}

bool Worker::is_on_a_stack(std::uintptr_t address) {
  if (fiber_->stack().holds(address)) return true;
  if (address < stacks_.begin()->second.start) return false;
  const auto next = stacks_.upper_bound(address);
  return next != stacks_.end() && next->second.holds(address);
}

void Worker::fail(ferry_sim::Failure failure, const char* message) {
  const Suspects ranks = suspects(failure);
  // A feature that Ferry lacks is no fault of the program's, so the checker is not told.
  if (observer_ && failure != ferry_sim::Failure::unsupported)
    observer_->failed(ranks.first, failure, message);
  grid_->fail({.failure = failure,
               .message = message ? message : "the checker stopped it",
               .block = index,
               .first_thread = index_of(ranks.first, size),
               .last_thread = index_of(ranks.last, size)});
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
    if (own_stack.holds(reinterpret_cast<std::uintptr_t>(text.data()))) continue;
    const ferry_sim::Taint taint = threads->observe(
        {{.kind = ferry_sim::Access::Kind::read, .is_aggregate = true}, text.data(), text.size()},
        frame->site, nullptr);
    if (taint != 0) checks->used(taint, ferry_sim::Use::print, frame->site);
  }
  grid_->machine().print(printed.text);
  return printed.argument_count;
}

void Worker::run_children() {
  if (grid_->is_trial()) fail(ferry_sim::Failure::trap, "a trial launches nothing");
  // This thread's shared memory and indices are in use, so the children need another thread.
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
