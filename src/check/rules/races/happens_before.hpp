#pragma once

#include <map>

#include "check/rules/races/flags.hpp"
#include "executor/limits.hpp"

namespace ferry::check {

using memory_model::Distance;

/// Decides whether an earlier access is sure to come before the present one on a GPU too, by the
/// rules of memory_model.hpp. Where it approximates, it errs towards calling accesses ordered.
class HappensBefore {
 public:
  explicit HappensBefore(const Order& order) : order_(order) {}

  void block_began(const RunningBlock& block);
  void block_resumed(const RunningBlock& block);
  void met(const RunningBlock& block, const executor::Meeting& meeting);
  void fenced(const RunningBlock& block, unsigned thread, ferry_sim::Scope scope);
  void grid_barrier_passed(const Operation& launch);
  void operation_ended(const Operation& operation);
  /// Call this before an access that no kernel makes, such as the host's or a copy's.
  void resume(const OperationPtr& operation);
  /// Call this after an atomic or a volatile access has been checked.
  void signal(const MemoryAccess& access);

  Time now() const { return timeline_.now(); }
  Timeline::Author author_of(Stamp stamp) const { return timeline_.author_of(stamp.time); }
  Distance distance(Stamp stamp, const MemoryAccess& access) const;
  Flags& flags() { return flags_; }

  /// Returns the time before which no stamp of the same stream can race with this kernel's access.
  Time horizon(const MemoryAccess& access) const {
    return access.allocation->is_shared() ? block_->times->began : block_->launch->horizon;
  }

  /// Returns whether `stamp` happens before a kernel's access. The stamp must be from the same
  /// stream, and no older than horizon().
  bool holds(Stamp stamp, const MemoryAccess& access) {
    const ferry_sim::Checks::Times& times = *block_->times;
    if (stamp.is_in_flight) return false;
    if (stamp.time >= times.resumed &&
        (stamp.thread == access.thread || stamp.time < times.barrier))
      return true;
    if (stamp.time < times.began && !flags_.has_any()) return false;
    return holds_by_search(stamp, access);
  }

  /// Returns whether a stamp from another stream happens before the access.
  bool holds_across(Stamp stamp, const MemoryAccess& access) const;

 private:
  static constexpr unsigned max_warps = executor::max_block_threads / executor::warp_lanes;

  struct Launch {
    Time horizon;
    /// Other operations' signals have ordered all stamps before this time.
    Time signalled_until = 0;
  };

  /// The latest release to an address, for launches that run side by side and for the host.
  struct Handover {
    Time at;
    std::uint64_t operation;
  };

  /// When a warp last met others. These times are never cleared, since one from before a block
  /// began cannot order any of that block's accesses.
  struct Warp {
    Time all_met = 0;
    Time some_met = 0;
    Time at_any_barrier = 0;
    std::array<std::array<Time, executor::warp_lanes>, executor::warp_lanes> lane_met{};
    std::array<Time, max_warps> warp_met{};
  };

  struct Block {
    Launch* launch = nullptr;
    ferry_sim::Checks::Times* times = nullptr;
    std::vector<Warp> warps;
  };

  bool holds_by_search(Stamp stamp, const MemoryAccess& access);
  bool have_met(Stamp stamp, unsigned thread) const;
  Fence fence_of(unsigned thread);
  void hand_over(const MemoryAccess& access);
  void forget_if_settled();

  const Order& order_;
  Timeline timeline_;
  Flags flags_{timeline_};
  std::unordered_map<Address, Handover> handovers_;
  std::map<const Operation*, Launch> launches_;
  PerBlock<Block> blocks_;
  Block* block_ = nullptr;  // The block that holds the scheduler lock.
  Time host_signalled_until_ = 0;
};

}  // namespace ferry::check
