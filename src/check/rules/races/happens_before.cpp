#include "check/rules/races/happens_before.hpp"

namespace ferry::check {
namespace {

using executor::warp_lanes;

constexpr std::size_t any_scope = 0;
constexpr std::size_t wide_scope = 1;

void for_each_thread(const executor::Meeting& meeting, auto visit) {
  for (unsigned warp = meeting.first_warp; warp < meeting.last_warp; ++warp)
    executor::for_each_lane(meeting.mask, [&](unsigned lane) { visit(warp * warp_lanes + lane); });
}

bool is_covered(Stamp stamp, const Release& release) {
  if (stamp.thread == release.thread) return stamp.time < release.covers.thread;
  const bool is_same_warp = stamp.thread / warp_lanes == release.thread / warp_lanes;
  return stamp.time < (is_same_warp ? release.covers.warp : release.covers.block);
}

}  // namespace

void HappensBefore::forget_if_settled() {
  if (timeline_.forget_if_all_before(order_.settled())) signals_ = {};
}

void HappensBefore::block_began(const RunningBlock& block) {
  if (launches_.empty()) forget_if_settled();
  Block& state = *(block_ = &blocks_[block]);
  state.began = state.resumed = timeline_.begin(block.launch, block.rank);
  state.launch = &launches_.try_emplace(block.launch.get(), Launch{state.began}).first->second;
  state.serial = block.serial;
  state.has_signals = false;
  const std::size_t warps = (executor::volume(block.launch->block) - 1) / warp_lanes + 1;
  state.warps.resize(std::max(state.warps.size(), warps));
  state.threads.resize(state.warps.size() * warp_lanes);
}

void HappensBefore::block_resumed(const RunningBlock& block) {
  block_ = &blocks_[block];
  block_->resumed = timeline_.begin(block.launch, block.rank);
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
  const Time now = timeline_.tick();
  if (block_->has_signals) pool_signals(meeting, now);
  if (meeting.is_barrier && meeting.first_warp == 0 &&
      std::uint64_t{meeting.last_warp} * warp_lanes >= executor::volume(block.launch->block))
    block_->barrier = now;
  for (unsigned i = meeting.first_warp; i < meeting.last_warp; ++i) {
    Warp& warp = block_->warps[i];
    warp.some_met = now;
    if (meeting.mask == ~executor::Lanes{0}) warp.all_met = now;
    if (!meeting.is_barrier) continue;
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

HappensBefore::Thread& HappensBefore::state_of(unsigned thread) {
  Thread& state = block_->threads[thread];
  if (state.serial != block_->serial) state = {block_->serial};
  return state;
}

/// Threads that meet share what they have acquired. If one has fenced since they last met, all are
/// taken to fence now, so that any of them can signal for the rest.
void HappensBefore::pool_signals(const executor::Meeting& meeting, Time now) {
  Thread pool;
  for_each_thread(meeting, [&](unsigned rank) {
    const Thread& thread = state_of(rank);
    const Warp& warp = block_->warps[rank / warp_lanes];
    pool.acquired = std::max(pool.acquired, thread.acquired);
    pool.channel = signals_.join(pool.channel, thread.channel);
    for (const std::size_t scope : {any_scope, wide_scope}) {
      if (thread.fence[scope].thread > (meeting.is_barrier ? warp.at_any_barrier : warp.some_met))
        pool.fence[scope] = {now, now, meeting.is_barrier ? now : warp.at_any_barrier};
    }
  });
  for_each_thread(meeting, [&](unsigned rank) {
    Thread& thread = state_of(rank);
    thread.acquired = pool.acquired;
    thread.channel = pool.channel;
    for (const std::size_t scope : {any_scope, wide_scope}) {
      if (pool.fence[scope].thread != 0) thread.fence[scope] = pool.fence[scope];
    }
  });
}

void HappensBefore::fenced(const RunningBlock&, unsigned thread, ferry_sim::Scope scope) {
  const Warp& warp = block_->warps[thread / warp_lanes];
  Thread& state = state_of(thread);
  state.fence[any_scope] = {timeline_.tick(), warp.some_met, warp.at_any_barrier};
  if (scope != ferry_sim::Scope::block) state.fence[wide_scope] = state.fence[any_scope];
  block_->has_signals = true;
}

void HappensBefore::signal(const MemoryAccess& access) {
  if (access.kind != Access::Kind::write) {
    if (const Signals::Location* const location = signals_.find(access.address))
      acquire(access, *location);
  }
  if (access.is_write() && (!access.block || block_->has_signals)) release(access);
  if (!access.block || access.kind == Access::Kind::atomic) return;
  // What a thread reads twice running is a flag that it waits on.
  const Address read = access.is_write() ? 0 : access.address;
  Thread& thread = state_of(access.thread);
  const bool is_again = read != 0 && read == thread.last_volatile_read &&
                        access.in_kernel == thread.last_volatile_site;
  if (is_again) signals_.at(read);
  thread.last_volatile_read = read;
  thread.last_volatile_site = access.in_kernel;
}

void HappensBefore::acquire(const MemoryAccess& access, const Signals::Location& location) {
  if (location.released_by != access.operation->number) {
    Time& until = access.block ? block_->launch->signalled_until : host_signalled_until_;
    until = std::max(until, location.released_at);
  }
  if (!access.block || location.channel == no_channel) return;
  Thread& thread = state_of(access.thread);
  thread.channel = signals_.join(location.channel, thread.channel);
  thread.acquired = timeline_.tick();
  block_->has_signals = true;
}

/// The host's stores need no fence.
void HappensBefore::release(const MemoryAccess& access) {
  Thread* const thread = access.block ? &state_of(access.thread) : nullptr;
  if (thread && thread->fence[any_scope].thread == 0) return;
  const bool is_wide = !thread || (!access.allocation->is_shared() &&
                                   access.instruction->scope != ferry_sim::Scope::block &&
                                   thread->fence[wide_scope].thread != 0);
  Signals::Location& location = signals_.at(access.address);
  const Time now = timeline_.tick();
  if (is_wide) location = {location.channel, now, access.operation->number};
  if (!thread) return;
  const Channel channel = signals_.join(location.channel, thread->channel);
  location.channel = thread->channel = channel == no_channel ? signals_.open() : channel;
  for (const std::size_t scope : {any_scope, wide_scope}) {
    const Coverage& covers = thread->fence[scope];
    if ((scope == wide_scope && !is_wide) || thread->released[scope] > covers.thread) continue;
    thread->released[scope] = now;
    if (scope == any_scope && is_wide && covers.thread == thread->fence[wide_scope].thread)
      continue;
    block_->launch->releases[access.block->rank].push_back(
        {now, covers, access.thread, thread->channel, scope == any_scope});
  }
}

HappensBefore::Distance HappensBefore::distance(Stamp stamp, const MemoryAccess& access) const {
  if (!access.block) return Distance::operation;
  if (stamp.time < block_->resumed) {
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
  // In the same stream, that is a launch which this one made and has waited for.
  if (apart == Distance::operation) return true;
  if (apart != Distance::grid && have_met(stamp, access.thread)) return true;
  return block_->has_signals && is_released(stamp, author_of(stamp).block, access);
}

bool HappensBefore::is_released(Stamp stamp, std::uint64_t block, const MemoryAccess& access) {
  const Thread& thread = state_of(access.thread);
  if (thread.acquired <= stamp.time) return false;
  const auto found = block_->launch->releases.find(block);
  if (found == block_->launch->releases.end()) return false;
  const std::vector<Release>& releases = found->second;
  const Channel mine = signals_.root_of(thread.channel);
  // The search gives up, so that a faulty program cannot make it endless.
  int patience = 4096;
  for (auto at = std::ranges::upper_bound(releases, Time{stamp.time}, {}, &Release::at);
       at != releases.end() && at->at < thread.acquired; ++at) {
    const bool reaches = !at->is_for_own_block || block == access.block->rank;
    if (--patience == 0 ||
        (reaches && is_covered(stamp, *at) && signals_.root_of(at->channel) == mine))
      return true;
  }
  return false;
}

bool HappensBefore::has_seen_signal(Stamp stamp, const MemoryAccess& access) {
  const Signals::Location* const location = signals_.find(access.address);
  if (!location || !access.block) return false;
  const Thread& thread = state_of(access.thread);
  return thread.acquired > stamp.time &&
         signals_.root_of(thread.channel) == signals_.root_of(location->channel);
}

bool HappensBefore::holds_across(Stamp stamp, const MemoryAccess& access) const {
  if (stamp.time < host_signalled_until_ ||
      (access.block && stamp.time < block_->launch->signalled_until))
    return true;
  const Operation* const earlier = author_of(stamp).operation;
  return !earlier || access.operation->clock.covers(earlier->stream, earlier->number);
}

}  // namespace ferry::check
