#include "check/rules/races/happens_before.hpp"

namespace ferry::check {

using executor::warp_lanes;

void HappensBefore::forget_if_settled() {
  if (timeline_.forget_if_all_before(order_.settled()) && !handovers_.empty()) handovers_ = {};
}

void HappensBefore::block_began(const RunningBlock& block) {
  if (launches_.empty()) forget_if_settled();
  Block& state = *(block_ = &blocks_[block]);
  const Time now = timeline_.begin(block.launch, block.rank);
  *(state.times = &block.checks.times) = {now, now, now, now};
  state.launch = &launches_.try_emplace(block.launch.get(), Launch{now}).first->second;
  const std::size_t warps = (executor::volume(block.launch->block) - 1) / warp_lanes + 1;
  state.warps.resize(std::max(state.warps.size(), warps));
  flags_.begin_block(block);
}

void HappensBefore::block_resumed(const RunningBlock& block) {
  block_ = &blocks_[block];
  block_->times->now = block_->times->resumed = timeline_.begin(block.launch, block.rank);
  flags_.enter_block(block);
}

void HappensBefore::operation_ended(const Operation& operation) {
  launches_.erase(&operation);
  flags_.end_launch(operation);
}

void HappensBefore::resume(const OperationPtr& operation) {
  if (timeline_.is_running(operation)) return;
  if (launches_.empty()) forget_if_settled();
  timeline_.begin(operation, 0);
}

void HappensBefore::grid_barrier_passed(const Operation& launch) {
  launches_.at(&launch).horizon = timeline_.tick();
}

void HappensBefore::met(const RunningBlock& block, const executor::Meeting& meeting) {
  if (!memory_model::orders_memory(meeting)) return;
  const Time now = block_->times->now = timeline_.tick();
  flags_.meet(meeting);
  if (meeting.is_barrier() && meeting.first_warp == 0 &&
      std::uint64_t{meeting.last_warp} * warp_lanes >= executor::volume(block.launch->block))
    block_->times->barrier = now;
  for (unsigned i = meeting.first_warp; i < meeting.last_warp; ++i) {
    Warp& warp = block_->warps[i];
    warp.some_met = now;
    if (meeting.mask == ~executor::Lanes{0}) warp.all_met = now;
    if (!meeting.is_barrier()) continue;
    warp.at_any_barrier = now;
    std::fill(&warp.warp_met[meeting.first_warp], warp.warp_met.data() + meeting.last_warp, now);
  }
  if (meeting.mask == ~executor::Lanes{0}) return;

  // Each lane learns what any of the others knew.
  auto& lane_met = block_->warps[meeting.first_warp].lane_met;
  std::array<Time, warp_lanes> known{};
  executor::for_each_lane(meeting.mask, [&](unsigned lane) {
    std::ranges::transform(known, lane_met[lane], known.begin(), std::ranges::max);
    known[lane] = now;
  });
  executor::for_each_lane(meeting.mask, [&](unsigned lane) { lane_met[lane] = known; });
}

Fence HappensBefore::fence_of(unsigned thread) {
  const Warp& warp = block_->warps[thread / warp_lanes];
  return {thread, block_->times->now = timeline_.tick(), warp.some_met, warp.at_any_barrier};
}

void HappensBefore::fenced(const RunningBlock&, unsigned thread, ferry_sim::Scope scope) {
  flags_.fence(fence_of(thread), scope);
}

void HappensBefore::signal(const MemoryAccess& access) {
  if (access.block) {
    flags_.use(access, access.instruction->releases ? fence_of(access.thread) : Fence{});
  }
  if (!access.allocation->is_shared()) hand_over(access);
  if (access.block) block_->times->now = timeline_.now();
}

/// Tracks signals between operations, and with the host. Once one observes another's release, all
/// that ran before that release counts as ordered. The host's stores release without a fence.
void HappensBefore::hand_over(const MemoryAccess& access) {
  const auto latest = handovers_.empty() ? handovers_.end() : handovers_.find(access.address);
  if (access.kind != Access::Kind::write && latest != handovers_.end() &&
      latest->second.operation != access.operation->number) {
    Time& until = access.block ? block_->launch->signalled_until : host_signalled_until_;
    until = std::max(until, latest->second.at);
    if (access.block && access.allocation->is_open_to_host())
      access.operation->has_signalled_with_others = true;
  }
  if (access.is_write() &&
      (!access.block || access.instruction->releases || flags_.has_fenced(access.thread)))
    handovers_[access.address] = {timeline_.tick(), access.operation->number};
}

Distance HappensBefore::distance(Stamp stamp, const MemoryAccess& access) const {
  if (!access.block) return Distance::operation;
  if (stamp.time < block_->times->resumed) {
    const Timeline::Author author = author_of(stamp);
    if (author.operation != access.operation.get()) return Distance::operation;
    if (author.block != access.block->rank) return Distance::grid;
  }
  return stamp.thread / warp_lanes == access.thread / warp_lanes ? Distance::warp : Distance::block;
}

bool HappensBefore::have_met(Stamp stamp, unsigned thread) const {
  const Warp& warp = block_->warps[thread / warp_lanes];
  const auto other = static_cast<unsigned>(stamp.thread);
  if (other / warp_lanes != thread / warp_lanes)
    return stamp.time < warp.warp_met[other / warp_lanes];
  return other == thread ||
         stamp.time <
             std::max(warp.all_met, warp.lane_met[thread % warp_lanes][other % warp_lanes]);
}

bool HappensBefore::holds_by_search(Stamp stamp, const MemoryAccess& access) {
  const Distance apart = distance(stamp, access);
  // Another operation in the same stream can only be a child launch that this one has waited for.
  if (apart == Distance::operation) return true;
  if (apart != Distance::grid && have_met(stamp, access.thread)) return true;
  if (!flags_.has_any() || !flags_.has_acquired(access.thread, stamp, author_of(stamp).block))
    return false;
  access.operation->was_ordered_by_signals = true;
  return true;
}

bool HappensBefore::holds_across(Stamp stamp, const MemoryAccess& access) const {
  if (stamp.time < host_signalled_until_ ||
      (access.block && stamp.time < block_->launch->signalled_until))
    return true;
  const Operation* const earlier = author_of(stamp).operation;
  // Races among the host's own threads are ThreadSanitizer's to find.
  return !earlier || (is_host(earlier->stream) && access.is_by_host()) ||
         access.operation->clock.covers(earlier->stream, earlier->number);
}

}  // namespace ferry::check
