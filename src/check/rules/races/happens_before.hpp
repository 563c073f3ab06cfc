#pragma once

#include <map>

#include "check/rule.hpp"
#include "check/rules/races/signals.hpp"
#include "executor/limits.hpp"

namespace ferry::check {

/// Whether an earlier access is sure to come before the present one on a GPU too: by a barrier, a
/// warp's collective, a fence and a signal, or the order of streams. Where it simplifies, it says
/// yes.
class HappensBefore {
 public:
  /// How near the thread of a stamp is to the present one.
  enum class Distance { warp, block, grid, operation };

  explicit HappensBefore(const Order& order) : order_(order) {}

  void block_began(const RunningBlock& block);
  void block_resumed(const RunningBlock& block);
  void met(const RunningBlock& block, const executor::Meeting& meeting);
  void fenced(const RunningBlock& block, unsigned thread, ferry_sim::Scope scope);
  void grid_barrier_passed(const Operation& launch);
  void operation_ended(const Operation& operation) { launches_.erase(&operation); }
  /// Before an access that is no kernel's.
  void resume(const OperationPtr& operation);
  /// After an atomic or a volatile access has been checked.
  void signal(const MemoryAccess& access);

  Time now() const { return timeline_.now(); }
  Timeline::Author author_of(Stamp stamp) const { return timeline_.author_of(stamp.time); }
  bool is_signal(Address address) { return signals_.find(address) != nullptr; }
  /// Whether this is a store by a thread that has fenced.
  bool is_signalling(const MemoryAccess& access) {
    return access.is_write() && state_of(access.thread).fence[0].thread != 0;
  }
  /// Whether the thread has seen the signal at this address since the stamp was made.
  bool has_seen_signal(Stamp stamp, const MemoryAccess& access);
  bool has_just_read(const MemoryAccess& access) {
    return state_of(access.thread).last_volatile_read == access.address;
  }
  Distance distance(Stamp stamp, const MemoryAccess& access) const;

  /// No stamp before this can race with a kernel's access in its own stream.
  Time horizon(const MemoryAccess& access) const {
    return access.allocation->is_shared() ? block_->began : block_->launch->horizon;
  }

  /// For a kernel's access, and a stamp of its stream from horizon() on.
  bool holds(Stamp stamp, const MemoryAccess& access) {
    if (stamp.time >= block_->resumed &&
        (stamp.thread == access.thread || stamp.time < block_->barrier))
      return true;
    if (stamp.time < block_->began && !block_->has_signals) return false;
    return holds_by_search(stamp, access);
  }

  /// For a stamp of another stream.
  bool holds_across(Stamp stamp, const MemoryAccess& access) const;

 private:
  static constexpr unsigned max_warps = executor::max_block_threads / executor::warp_lanes;

  struct Launch {
    Time horizon;
    Time signalled_until = 0;                                            ///< By other operations.
    std::unordered_map<std::uint64_t, std::vector<Release>> releases{};  // By block.
  };

  struct Thread {
    std::uint64_t serial = 0;         ///< Of the block that all this is from.
    std::array<Coverage, 2> fence{};  ///< Its latest of any scope, and beyond the block.
    std::array<Time, 2> released{};
    Time acquired = 0;
    Channel channel = no_channel;
    Address last_volatile_read = 0;
    const ferry_sim::Site* last_volatile_site = nullptr;
  };

  /// Times from before a block began order nothing of it, so these are never cleared.
  struct Warp {
    Time all_met = 0;
    Time some_met = 0;
    Time at_any_barrier = 0;
    std::array<std::array<Time, executor::warp_lanes>, executor::warp_lanes> lane_met{};
    std::array<Time, max_warps> warp_met{};
  };

  struct Block {
    Launch* launch = nullptr;
    std::uint64_t serial = 0;
    Time began = 0;
    Time resumed = 0;
    Time barrier = 0;
    bool has_signals = false;
    std::vector<Thread> threads;
    std::vector<Warp> warps;
  };

  bool holds_by_search(Stamp stamp, const MemoryAccess& access);
  bool have_met(Stamp stamp, unsigned thread) const;
  bool is_released(Stamp stamp, std::uint64_t block, const MemoryAccess& access);
  Thread& state_of(unsigned thread);
  void pool_signals(const executor::Meeting& meeting, Time now);
  void acquire(const MemoryAccess& access, const Signals::Location& location);
  void release(const MemoryAccess& access);
  void forget_if_settled();

  const Order& order_;
  Timeline timeline_;
  Signals signals_;
  std::map<const Operation*, Launch> launches_;
  PerBlock<Block> blocks_;
  Block* block_ = nullptr;  // That has the scheduler lock.
  Time host_signalled_until_ = 0;
};

}  // namespace ferry::check
