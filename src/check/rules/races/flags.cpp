#include "check/rules/races/flags.hpp"

#include "executor/limits.hpp"

namespace ferry::check {
namespace {

/// A search gives up after this many steps and assumes that the accesses are ordered. Otherwise a
/// faulty program could make it endless.
constexpr int search_patience = 4096;

void for_each_thread(const executor::Meeting& meeting, auto visit) {
  for (const executor::Arrival& arrival : meeting.arrivals) visit(arrival.thread);
}

bool is_covered(Stamp stamp, const Fence& fence) {
  if (stamp.thread == fence.thread) return stamp.time < fence.own;
  const bool is_same_warp =
      stamp.thread / executor::warp_lanes == fence.thread / executor::warp_lanes;
  return stamp.time < (is_same_warp ? fence.warp : fence.block);
}

/// A lock is taken by swapping something in for a zero.
bool takes_a_lock(const MemoryAccess& access) {
  const std::byte* const before = access.allocation->data() + access.offset();
  return access.kind == Access::Kind::atomic &&
         access.instruction->update >= ferry_sim::Update::exchange &&
         std::all_of(before, before + access.bytes,
                     [](std::byte each) { return each == std::byte{0}; });
}

}  // namespace

bool Flags::Release::covers(Stamp stamp) const {
  const auto does = [&](const Fence& fence) { return is_covered(stamp, fence); };
  return does(own) || (others && std::ranges::any_of(*others, does));
}

void Flags::begin_block(const RunningBlock& block) {
  enter_block(block);
  block_->launch = &launches_[block.launch.get()];
  block_->serial = block.serial;
  block_->rank = block.rank;
  block_->has_observed = block_->has_news = false;
  if (!block_->flags.empty()) block_->flags = {};
  block_->threads.resize(executor::volume(block.launch->block));
}

void Flags::end_launch(const Operation& launch) {
  if (launches_.erase(&launch) != 0 && launches_.empty()) signals_ = {};
}

Flags::Thread& Flags::state_of(unsigned thread) {
  Thread& state = block_->threads[thread];
  if (state.serial != block_->serial) state = {block_->serial};
  return state;
}

void Flags::fence(Fence fence, ferry_sim::Scope scope) {
  Thread& thread = state_of(fence.thread);
  for (const Reach reach : {narrow, wide}) {
    if (reach == wide && !memory_model::reaches_other_blocks(scope)) break;
    thread.fence[reach] = fence;
    thread.acquired = signals_.join(thread.acquired, thread.observed[reach]);
  }
  block_->has_news = thread.has_unshared_fence = true;
}

/// Threads that meet share what they have observed and acquired.
void Flags::meet(const executor::Meeting& meeting) {
  if (!block_->has_news) return;
  Thread pool;
  for_each_thread(meeting, [&](unsigned rank) {
    const Thread& thread = state_of(rank);
    for (const Reach reach : {narrow, wide})
      pool.observed[reach] = signals_.join(pool.observed[reach], thread.observed[reach]);
    pool.acquired = signals_.join(pool.acquired, thread.acquired);
    pool.has_unshared_fence |= thread.has_unshared_fence;
    if (thread.observed_at > pool.observed_at)
      std::tie(pool.observed_at, pool.took_a_lock) =
          std::pair(thread.observed_at, thread.took_a_lock);
  });
  if (pool.has_unshared_fence) share_fences(meeting);
  const bool is_whole_block =
      meeting.is_barrier() && meeting.first_warp == 0 &&
      std::size_t{meeting.last_warp} * executor::warp_lanes >= block_->threads.size();
  for_each_thread(meeting, [&](unsigned rank) {
    Thread& thread = state_of(rank);
    std::tie(thread.observed, thread.acquired, thread.observed_at, thread.took_a_lock) =
        std::tie(pool.observed, pool.acquired, pool.observed_at, pool.took_a_lock);
    if (is_whole_block) thread.has_unshared_fence = false;
  });
  if (is_whole_block) block_->has_news = false;
}

/// Gives each thread of the meeting the fences of the others, so that any of them can signal for
/// the rest.
void Flags::share_fences(const executor::Meeting& meeting) {
  for (const Reach reach : {narrow, wide}) {
    std::vector<Fence> fences;
    // At a warp's meeting, keep the fences that came earlier from threads outside it.
    const Fences earlier =
        meeting.is_barrier() ? nullptr : state_of(meeting.arrivals.front().thread).others[reach];
    if (earlier) {
      std::ranges::copy_if(*earlier, std::back_inserter(fences), [&](const Fence& fence) {
        return fence.thread / executor::warp_lanes != meeting.first_warp ||
               (meeting.mask >> fence.thread % executor::warp_lanes & 1) == 0;
      });
    }
    // A thread that has fenced and then exited counts as having arrived at the barrier.
    for (unsigned rank = meeting.first_warp * executor::warp_lanes;
         rank < std::min<std::size_t>(std::size_t{meeting.last_warp} * executor::warp_lanes,
                                      block_->threads.size());
         ++rank) {
      const Fence& fence = state_of(rank).fence[reach];
      if (fence.own != 0 && (meeting.mask >> rank % executor::warp_lanes & 1) != 0)
        fences.push_back(fence);
    }
    const Fences shared =
        fences.empty() ? nullptr : std::make_shared<const std::vector<Fence>>(std::move(fences));
    for_each_thread(meeting, [&](unsigned rank) { state_of(rank).others[reach] = shared; });
  }
}

void Flags::use(const MemoryAccess& access, Fence fence) {
  const Access& traits = *access.instruction;
  const bool is_wide =
      memory_model::reaches_other_blocks(traits.scope) && !access.allocation->is_shared();
  if (memory_model::observes(traits) || traits.acquires) {
    observe(access, narrow);
    if (is_wide) observe(access, wide);
    state_of(access.thread).observed_at = timeline_.now();
    block_->has_news = true;
  }
  if (!memory_model::signals(traits)) return;
  block_->launch->records[block_->rank].signalled_at = timeline_.now();
  const Thread& thread = state_of(access.thread);
  release(access, narrow, traits.releases ? fence : thread.fence[narrow]);
  if (is_wide) release(access, wide, traits.releases ? fence : thread.fence[wide]);
}

void Flags::observe(const MemoryAccess& access, Reach reach) {
  const auto& flags = flags_of(reach);
  const auto flag = flags.empty() ? flags.end() : flags.find(access.address);
  if (flag == flags.end()) return;
  Thread& thread = state_of(access.thread);
  thread.observed[reach] = signals_.join(thread.observed[reach], flag->second.releases);
  if (access.instruction->acquires)
    thread.acquired = signals_.join(thread.acquired, flag->second.releases);
  if (access.instruction->polls || access.kind == Access::Kind::atomic)
    thread.took_a_lock = access.instruction->polls ? takes_a_lock(access)
                                                   : thread.took_a_lock || takes_a_lock(access);
  if (!std::exchange(block_->has_observed, true)) access.block->revoke_shortcuts();
}

void Flags::release(const MemoryAccess& access, Reach reach, Fence own) {
  const Thread& thread = state_of(access.thread);
  if ((own.own == 0 && !thread.others[reach]) || is_full()) return;
  Flag& flag = flags_of(reach)[access.address];
  if (flag.chain == no_chain) flag.chain = signals_.open_chain();
  std::vector<Release>& releases = block_->launch->records[block_->rank].releases;
  // Do not record a repeat of a recent release, as from a thread that spins on an atomic.
  const std::span latest = std::span(releases).last(std::min<std::size_t>(2, releases.size()));
  if (std::ranges::any_of(latest, [&](const Release& each) {
        return each.chain == flag.chain && each.own.own == own.own &&
               each.others == thread.others[reach] && each.at > signals_.latest_in(thread.acquired);
      }))
    return;
  const Time now = timeline_.tick();
  flag.releases = signals_.release(flag.chain, now, flag.releases, thread.acquired);
  releases.push_back({now, flag.chain, reach, own, thread.others[reach]});
}

bool Flags::covers(Knowledge known, Stamp stamp, std::uint64_t block) {
  if (is_full()) return true;
  const auto record = block_->launch->records.find(block);
  if (known == no_knowledge || record == block_->launch->records.end()) return false;
  const std::vector<Release>& releases = record->second.releases;
  int patience = search_patience;
  for (auto each = std::ranges::upper_bound(releases, Time{stamp.time}, {}, &Release::at);
       each != releases.end() && each->at <= signals_.latest_in(known); ++each) {
    // Another block can know of a narrow release only through a wide one. Try the wide one first,
    // since the search for it is shorter.
    if (each->reach == narrow && block != block_->rank && std::next(each) != releases.end() &&
        std::next(each)->reach == wide && std::next(each)->covers(stamp) &&
        signals_.has(known, std::next(each)->chain, std::next(each)->at, patience))
      return true;
    if (signals_.gives_up(patience) ||
        (each->covers(stamp) && signals_.has(known, each->chain, each->at, patience)))
      return true;
  }
  return false;
}

bool Flags::has_acquired(unsigned thread, Stamp stamp, std::uint64_t block) {
  return covers(state_of(thread).acquired, stamp, block);
}

bool Flags::has_observed(unsigned thread, Stamp stamp, std::uint64_t block) {
  return has_any() && std::ranges::any_of(state_of(thread).observed, [&](Knowledge known) {
           return covers(known, stamp, block);
         });
}

bool Flags::has_seen_flag(unsigned thread, Address flag, Time since) {
  const Thread& state = state_of(thread);
  return has_any() && state.observed_at >= since &&
         std::ranges::any_of(std::array{narrow, wide}, [&](Reach reach) {
           const auto found = flags_of(reach).find(flag);
           int patience = search_patience;
           return found != flags_of(reach).end() &&
                  signals_.has(state.observed[reach], found->second.chain, since, patience);
         });
}

Flags::Attempt Flags::attempt_before(unsigned thread, Stamp stamp, std::uint64_t block) {
  const auto record = block_->launch->records.find(block);
  if (record == block_->launch->records.end() || record->second.signalled_at < stamp.time)
    return Attempt::none;
  const auto has_release = [&](Reach reach) {
    return std::ranges::any_of(record->second.releases, [&](const Release& each) {
      return each.reach == reach && each.covers(stamp);
    });
  };
  if (has_release(block == block_->rank ? narrow : wide)) return Attempt::released;
  if (state_of(thread).observed_at < stamp.time) return Attempt::none;
  return has_release(narrow) ? Attempt::narrow_fence : Attempt::no_fence;
}

}  // namespace ferry::check
