#include <algorithm>
#include <utility>

#include "executor/lane_worker.hpp"

namespace ferry::executor {

LaneWorker::FiberSwitch LaneWorker::barrier(unsigned votes, unsigned warps) {
  const unsigned mine = lane();
  Barrier& barrier = barriers_[warp_index_];
  barrier.warps = warps;
  barrier.votes += votes;
  threads_[rank].waits_in = frame;
  warp().wait_at_barrier(mine);
  return wait();
}

LaneWorker::FiberSwitch LaneWorker::exchange(unsigned partners, std::uint64_t value) {
  return meet(partners, value, false);
}

LaneWorker::FiberSwitch LaneWorker::sync_lanes(unsigned partners) {
  return meet(partners, 0, true);
}

[[gnu::always_inline]] inline LaneWorker::FiberSwitch LaneWorker::meet(unsigned partners,
                                                                       std::uint64_t value,
                                                                       bool orders_memory) {
  const unsigned mine = lane();
  threads_[rank].orders_memory = orders_memory;
  threads_[rank].waits_in = frame;
  if (observer() && (partners >> mine & 1) == 0)
    observer()->left_out_of_mask({rank, frame}, partners);
  warp().wait_to_exchange(mine, partners, value);
  return wait();
}

LaneWorker::FiberSwitch LaneWorker::converge() {
  const unsigned mine = lane();
  warp().wait_to_converge(mine, frame);
  return wait();
}

ferry_sim::Exchange LaneWorker::exchanged() const {
  const Warp& mine = warps_[warp_index_];
  return {mine.group_of(rank % warp_lanes), mine.values()};
}

void LaneWorker::step(const volatile void* read) {
  const unsigned mine = lane();
  Thread& thread = threads_[rank];
  const bool is_spinning = read && thread.last_read == read && thread.last_site == frame->site;
  thread.last_read = read;
  thread.last_site = frame->site;
  if (is_spinning) {
    warp().pause(mine);
    take(wait());
  }
  if (warp().step_alone(mine)) return;
  warp().wait_to_step(mine, frame);
  take(wait());
}

void LaneWorker::poll() {
  renew_patience();
  // Many threads that each do a little are not spinning, so a thread pauses only from its second
  // poll.
  if (std::exchange(threads_[thread_rank()].polled_in, block_serial_) != block_serial_) return;
  const unsigned mine = lane();
  warp().give_way(mine);
  take(wait());
}

/// Finds a warp that has a ready lane, and stays with the current warp for as long as it can run.
/// In a deadlock, lanes are released `regardless`. A GPU may hang there, but here the kernel goes
/// on.
bool LaneWorker::find_ready_warp() {
  while (true) {
    for (unsigned tried = 0; tried < warp_count_; ++tried) {
      if (warp().has_ready() || release_exchange(false) || warp().release_laggards()) return true;
      warp_index_ += launched().is_trial() ? warp_count_ - 1 : 1;
      if (warp_index_ >= warp_count_) warp_index_ -= warp_count_;
    }
    warp_index_ = leading_warp();
    const bool released_paused = release_paused();
    if (release_barriers(false) || released_paused) continue;
    for (warp_index_ = 0; warp_index_ < warp_count_; ++warp_index_) {
      if (release_exchange(true)) return true;
    }
    warp_index_ = 0;
    if (!release_barriers(true)) return false;
  }
}

bool LaneWorker::release_exchange(bool regardless) {
  const Lanes lanes = warp().release_exchange(regardless);
  if (lanes != 0 && observer()) tell_of_exchange(lanes, !regardless);
  return lanes != 0;
}

bool LaneWorker::release_barriers(bool regardless) {
  bool released = false;
  for (unsigned i = 0; i < warp_count_; ++i) {
    if (warps_[i].at_barrier() == 0) continue;
    const unsigned warps = barriers_[i].warps;
    const unsigned begin = warps == 0 ? 0 : i - i % warps;
    const unsigned end = warps == 0 ? warp_count_ : std::min(begin + warps, warp_count_);
    bool is_full = true;
    for (unsigned j = begin; j < end && is_full; ++j) {
      is_full = warps_[j].live() == 0 ||
                (warps_[j].at_barrier() == warps_[j].live() && barriers_[j].warps == warps);
    }
    if (!is_full && !regardless) continue;
    release_barrier(begin, end);
    released = true;
  }
  return released;
}

void LaneWorker::release_barrier(unsigned first_warp, unsigned last_warp) {
  if (observer()) tell_of_barrier(first_warp, last_warp);
  unsigned votes = 0;
  for (unsigned i = first_warp; i < last_warp; ++i) {
    votes += std::exchange(barriers_[i].votes, 0);
    warps_[i].release_barrier();
  }
  for (unsigned i = first_warp; i < last_warp; ++i) barriers_[i].result = votes;
}

bool LaneWorker::release_paused() {
  const std::span warps = std::span(warps_).first(warp_count_);
  if (std::ranges::none_of(warps, &Warp::is_resting)) return false;
  stall();
  for (Warp& each : warps) each.release_paused();
  return true;
}

}  // namespace ferry::executor
