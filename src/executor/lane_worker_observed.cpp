#include <algorithm>

#include "executor/lane_worker.hpp"

namespace ferry::executor {

using ferry_sim::Failure;

ferry_sim::Taint LaneWorker::observe(const ferry_sim::Access& access, const ferry_sim::Site* site,
                                     ferry_sim::Shortcut* shortcut) {
  const auto address = reinterpret_cast<std::uintptr_t>(access.address);
  if (!observer()->allocations.holds(address) && is_on_a_stack(address)) {
    if (!observer()->misused_stack(access, nullptr, site)) fail(Failure::bad_address, nullptr);
    return 0;
  }
  yield_if_spinning(access);
  if (access.is_strong()) let_waiters_see_each_signal(access, site);
  const std::optional<ferry_sim::Taint> taint = observer()->accessed(access, site, shortcut);
  if (!taint) fail(Failure::bad_address, nullptr);
  return taint.value_or(0);
}

void* LaneWorker::place_shared(const ferry_sim::Variable& variable) {
  return observer()->place_shared(variable);
}

/// Lets other threads run when a loop keeps reading one plain variable. Such a wait is a race, but
/// the checker can see that only once the writer has run.
void LaneWorker::yield_if_spinning(const ferry_sim::Access& access) {
  constexpr unsigned most_repeats = 1 << 12;
  if (access.kind != ferry_sim::Access::Kind::read || access.is_volatile) return;
  repeats_ = std::exchange(last_observed_, access.address) == access.address ? repeats_ + 1 : 0;
  if (repeats_ < most_repeats) return;
  repeats_ = 0;
  poll();
}

void LaneWorker::let_waiters_see_each_signal(const ferry_sim::Access& access,
                                             const ferry_sim::Site* site) {
  // An exchange or a compare-and-swap that polls is taking a lock, which has no signals to miss.
  if (access.polls && access.update != ferry_sim::Update::combine) return;
  AwaitedFlags& flags = launched().awaited_flags();
  const Thread* const me = &threads_[rank];
  const auto here = std::pair(access.address, site);
  const bool is_spinning = std::exchange(last_strong_[rank], here) == here && access.polls;
  if (access.kind != ferry_sim::Access::Kind::read && !is_spinning) {
    // Give way up to twice, since a waiter in this block may not run until after the first turn.
    for (int turn = 0; turn < 2 && flags.owes_a_turn(access.address, me); ++turn) {
      lose_patience();
      warp().give_way(lane());
      take(wait());
    }
    flags.note_signal(access.address, me);
  }
  if (access.polls) flags.note_poll(access.address, me, is_spinning);
}

void LaneWorker::observe_running() {
  if (!observer()->may_go_on()) fail(Failure::time_limit, nullptr);
}

void LaneWorker::tell_of_barrier(unsigned first_warp, unsigned last_warp) {
  arrivals_.clear();
  bool is_complete = true;
  for (unsigned i = first_warp; i < last_warp; ++i) {
    is_complete &= warps_[i].at_barrier() == warps_[i].live();
    add_arrivals(i, warps_[i].at_barrier());
  }
  observer()->met(
      {arrivals_, first_warp, last_warp, ~Lanes{0}, Meeting::Kind::barrier, is_complete});
}

void LaneWorker::tell_of_exchange(Lanes lanes, bool is_complete) {
  arrivals_.clear();
  add_arrivals(warp_index_, lanes);
  ferry_sim::Taint worst = 0;
  ferry_sim::Taint tainted_bytes = 0;
  ferry_sim::Taint sound_bytes = 0;
  for (const Arrival& arrival : arrivals_) {
    Thread& thread = threads_[arrival.thread];
    thread.delivered_taint = thread.offered_taint;
    worst = std::max(worst, thread.offered_taint);
    (thread.offered_taint != 0 ? tainted_bytes : sound_bytes) |= 1U
                                                                 << arrival.thread % warp_lanes / 8;
  }
  ballot_taints_[warp_index_] = ferry_sim::make_taint(
      ferry_sim::mark_of(worst) | ferry_sim::computed_mark, tainted_bytes & ~sound_bytes);
  const Meeting::Kind kind = threads_[arrivals_.front().thread].orders_memory
                                 ? Meeting::Kind::warp_sync
                                 : Meeting::Kind::exchange;
  observer()->met({arrivals_, warp_index_, warp_index_ + 1, warp().named(), kind, is_complete});
}

void LaneWorker::add_arrivals(unsigned warp_index, Lanes lanes) {
  arrivals_.resize(arrivals_.size() + static_cast<std::size_t>(std::popcount(lanes)));
  auto next = arrivals_.end() - std::popcount(lanes);
  for_each_lane(lanes, [&](unsigned each) {
    const unsigned thread = warp_index * warp_lanes + each;
    *next++ = {thread, threads_[thread].waits_in};
  });
}

}  // namespace ferry::executor
