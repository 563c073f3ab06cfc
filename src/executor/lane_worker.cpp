#include "executor/lane_worker.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace ferry::executor {
namespace {

/// The lanes of the warp that starts at thread `first` which belong to threads below `count`.
Lanes lanes_below(unsigned count, unsigned first) {
  return static_cast<Lanes>(
      (std::uint64_t{1} << (std::clamp(count, first, first + warp_lanes) - first)) - 1);
}

}  // namespace

LaneWorker::LaneWorker() : Worker(thread_stack_bytes) { threads = this; }

void LaneWorker::begin_launch() {
  warp_count_ = static_cast<unsigned>(divide_up(block_threads(), warp_lanes));
  knows_indices_ = false;
}

void LaneWorker::begin_threads() {
  row_end = size.x;
  ++block_serial_;
  // The checker needs each thread's rank, which the kernel's own loop does not keep.
  if (observer()) begin_waiting(leading_warp() * warp_lanes);
}

void LaneWorker::run_threads() {
  const Launch& launch = launched().launch();
  do {
    first = has_waited() ? threads_[rank].index : Index{};
    frame = nullptr;
    launch.kernel->run(launch.arguments.data(), *this);
  } while (has_waited() && rank != nobody);
}

/// If the next thread has not begun, it takes over this fiber. Otherwise it has a fiber of its own.
LaneWorker::FiberSwitch LaneWorker::end_thread() {
  threads_[rank].fiber = nullptr;
  warp().end(rank % warp_lanes);
  if (!pick_thread()) {
    rank = nobody;
    return {};
  }
  if (!threads_[rank].fiber) {
    *thread_index = threads_[rank].index;
    return {};
  }
  park_fiber();
  return hand_over();
}

/// Changes the block from a plain loop to fibers. The threads after `current` have not begun. Those
/// before it have ended, except in a trial.
void LaneWorker::begin_waiting(unsigned current) {
  rank = current;
  warp_index_ = rank / warp_lanes;
  row_end = 0;
  if (!std::exchange(knows_indices_, true)) {
    for (unsigned each = 0; each < block_threads(); ++each)
      threads_[each].index = index_of(each, size);
  }
  for (unsigned i = 0; i < warp_count_; ++i) {
    const Lanes present = lanes_below(block_threads(), i * warp_lanes);
    const Lanes live = present & ~lanes_below(launched().is_trial() ? 0 : rank, i * warp_lanes);
    warps_[i].reset(live, i == warp_index_ ? live & ~(Lanes{1} << rank % warp_lanes) : live);
  }
}

}  // namespace ferry::executor
