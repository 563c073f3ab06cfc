#pragma once

#include <memory>
#include <optional>
#include <span>

#include "executor/observed.hpp"
#include "executor/scheduler_lock.hpp"
#include "executor/warp.hpp"

namespace ferry::executor {

/// A thread that waits for others, by its rank in the block.
struct Arrival {
  unsigned thread;
  const ferry_sim::Frame* frame;  ///< The frame of the call in which the thread waits.
};

/// The threads that have met at a barrier or a warp's collective. Those that have ended are absent.
struct Meeting {
  bool is_barrier() const { return kind == Kind::barrier; }

  std::span<const Arrival> arrivals;
  unsigned first_warp;
  unsigned last_warp;  ///< One past the last warp.
  Lanes mask;          ///< The mask that the collective names; all lanes for a barrier.
  /// A `warp_sync` is __syncwarp, and an `exchange` is a shuffle or a vote.
  enum class Kind { barrier, warp_sync, exchange } kind;
  bool is_complete;  ///< False if some thread that should be here waits somewhere else.
};

/// Observes the blocks that one worker runs. Only a checked build reports its accesses.
class BlockObserver : public ferry_sim::Checks {
 public:
  virtual ~BlockObserver() = default;

  virtual void block_began() = 0;
  /// Called when the block runs again after other threads may have held the scheduler lock.
  virtual void block_resumed() = 0;
  virtual void block_ended() = 0;

  /// Called just before the current thread makes the access. Returns the taint of what a read will
  /// load, or nullopt to end the launch.
  virtual std::optional<ferry_sim::Taint> accessed(const ferry_sim::Access& access,
                                                   const ferry_sim::Site* site,
                                                   ferry_sim::Shortcut* shortcut) = 0;
  virtual void met(const Meeting& meeting) = 0;
  virtual void left_out_of_mask(Arrival arrival, Lanes mask) = 0;
  /// Called periodically. Returns false to end the launch.
  virtual bool may_go_on() = 0;
  /// Returns where the calling operating-system thread keeps a __shared__ variable.
  virtual void* place_shared(const ferry_sim::Variable& variable) = 0;
  /// Reports that a thread has failed. It may be called from a signal handler.
  virtual void failed(unsigned thread, ferry_sim::Failure failure, const char* message) = 0;

  /// A range of addresses that is known to contain no stack.
  ferry_sim::Range allocations;
};

/// The blocks whose linear indices are in [first, last).
struct BlockRange {
  std::uint64_t first = 0;
  std::uint64_t last = UINT64_MAX;
};

/// Observes one launch. Its blocks run in turn, and only while they hold the scheduler lock, so no
/// two calls overlap, and the calls come in the same order on every run.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual SchedulerLock& scheduler_lock() = 0;
  virtual std::unique_ptr<BlockObserver> observe_blocks(ferry_sim::Block& worker) = 0;
  virtual void grid_barrier_passed() = 0;
  /// Returns the blocks that the observer wants to see. The others may run unchecked.
  virtual BlockRange chosen_blocks() const = 0;

  // The functions below are called without the scheduler lock.

  /// Called once the launch has run. Returns true if the observer has restored memory and wants a
  /// trial, which runs the launch again with its blocks and warps in reverse.
  virtual bool begin_trial() = 0;
  /// Undoes all that the trial did.
  virtual void end_trial() = 0;
  virtual void ran_unchecked_blocks() = 0;
  virtual void launch_ended() = 0;
};

}  // namespace ferry::executor
