#include <algorithm>

#include "executor/lane_worker.hpp"

namespace ferry::executor {

using ferry_sim::Failure;

void LaneWorker::observe(const ferry_sim::Access& access, const ferry_sim::Site* site) {
  const auto address = reinterpret_cast<std::uintptr_t>(access.address);
  if (!observer()->allocations.holds(address) && is_on_a_stack(address)) return;
  yield_if_spinning(access);
  if (!observer()->accessed(thread_rank(), access, site)) fail(Failure::bad_address, nullptr);
}

void* LaneWorker::place_shared(const ferry_sim::Variable& variable) {
  return observer()->place_shared(variable);
}

/// A loop that waits on a plain variable is a race, which shows only once the writer has run.
void LaneWorker::yield_if_spinning(const ferry_sim::Access& access) {
  constexpr unsigned most_repeats = 1 << 12;
  if (access.kind != ferry_sim::Access::Kind::read || access.is_volatile) return;
  repeats_ = std::exchange(last_observed_, access.address) == access.address ? repeats_ + 1 : 0;
  if (repeats_ < most_repeats) return;
  repeats_ = 0;
  poll();
}

void LaneWorker::observe_fence(ferry_sim::Scope scope) { observer()->fenced(thread_rank(), scope); }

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
  observer()->met({arrivals_, first_warp, last_warp, ~Lanes{0}, true, is_complete});
}

void LaneWorker::tell_of_exchange(Lanes lanes, bool is_complete) {
  arrivals_.clear();
  add_arrivals(warp_index_, lanes);
  observer()->met({arrivals_, warp_index_, warp_index_ + 1, warp().named(), false, is_complete});
}

void LaneWorker::add_arrivals(unsigned warp_index, Lanes lanes) {
  for_each_lane(lanes, [&](unsigned each) {
    const unsigned rank = warp_index * warp_lanes + each;
    arrivals_.push_back({rank, threads_[rank].waits_in});
  });
}

}  // namespace ferry::executor
