#include "executor/warp_worker.hpp"

#include <bit>
#include <utility>

namespace ferry::executor {

// Beside the lanes' locals, there is room for a call that one lane makes by itself.
WarpWorker::WarpWorker()
    : Worker(2 * warp_lanes * ferry_sim::max_widened_local_bytes + thread_stack_bytes) {}

void WarpWorker::begin_threads() {
  warp = plan_.data();
  warps_end = warp + plan_.size();
}

void WarpWorker::run_threads() {
  const void* const arguments = launched().launch().arguments.data();
  do launched().warps()->code->run(arguments, *this);
  while (has_waited() && live_ != 0);
}

WarpWorker::FiberSwitch WarpWorker::barrier(unsigned votes, unsigned /*warps*/) {
  votes_ += votes;
  return wait();
}

void WarpWorker::poll() {
  patience = 1024;
  // The warp may be in the middle of a call for one of its lanes.
  const Index lane = *thread_index;
  paused_ |= Warps{1} << current();
  take(wait());
  *thread_index = lane;
}

WarpWorker::FiberSwitch WarpWorker::wait() {
  if (!has_waited()) {
    // The warps before this one have ended, and those after it have not begun.
    warps_end = nullptr;
    live_ = ~Warps{0} >> (max_vectors - plan_.size()) >> current() << current();
    ready_ = live_ & (live_ - 1);
  }
  waiting_on_[current()] = current_fiber();
  Fiber* const next = pick_warp();
  return next == current_fiber() ? FiberSwitch{} : switch_to(next);
}

/// A warp that has not begun takes over this fiber, and one that waits has its own.
WarpWorker::FiberSwitch WarpWorker::end_thread() {
  waiting_on_[current()] = nullptr;
  live_ &= ~(Warps{1} << current());
  Fiber* const next = live_ != 0 ? pick_warp() : nullptr;
  if (!next) return {};
  retire_fiber();
  return switch_to(next);
}

Fiber* WarpWorker::pick_warp() {
  if (ready_ == 0 && paused_ != 0) {
    stall();
    ready_ = std::exchange(paused_, 0);
  } else if (ready_ == 0) {
    // All that live are at the barrier.
    ready_ = live_;
    counted_votes_ = std::exchange(votes_, 0);
  }
  const auto next = static_cast<std::size_t>(std::countr_zero(ready_));
  ready_ &= ready_ - 1;
  warp = &plan_[next];
  return waiting_on_[next];
}

WarpWorker::Suspects WarpWorker::suspects(ferry_sim::Failure failure) const {
  // A lane asserts or traps by itself, with threadIdx set for it.
  if (failure != ferry_sim::Failure::bad_address) return {rank_of_index(), rank_of_index()};
  const unsigned first_rank = warp->rows[0].rank;
  return {first_rank, first_rank + static_cast<unsigned>(std::popcount(warp->lanes)) - 1};
}

}  // namespace ferry::executor
