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
}

void LaneWorker::run_threads() {
  const Launch& launch = launched().launch();
  do {
    first = has_waited() ? threads_[rank_].index : Index{};
    frame = nullptr;
    launch.kernel->run(launch.arguments.data(), *this);
  } while (has_waited() && rank_ != nobody);
}

/// A thread that has not begun takes over this fiber, and one that waits has its own.
LaneWorker::FiberSwitch LaneWorker::end_thread() {
  threads_[rank_].fiber = nullptr;
  warp().end(rank_ % warp_lanes);
  if (!pick_thread()) rank_ = nobody;
  if (rank_ == nobody || !threads_[rank_].fiber) return {};
  retire_fiber();
  return hand_over();
}

/// The threads before the current one have ended, and those after it have not begun.
void LaneWorker::begin_waiting() {
  rank_ = thread_rank();
  warp_index_ = rank_ / warp_lanes;
  row_end = 0;
  if (!std::exchange(knows_indices_, true)) {
    for (unsigned rank = 0; rank < block_threads(); ++rank)
      threads_[rank].index = index_of(rank, size);
  }
  for (unsigned i = 0; i < warp_count_; ++i) {
    const Lanes present = lanes_below(block_threads(), i * warp_lanes);
    warps_[i].reset(present & ~lanes_below(rank_, i * warp_lanes),
                    present & ~lanes_below(rank_ + 1, i * warp_lanes));
  }
}

}  // namespace ferry::executor
