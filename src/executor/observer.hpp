#pragma once

#include <memory>
#include <span>

#include "executor/abi.hpp"
#include "executor/scheduler_lock.hpp"
#include "executor/warp.hpp"

namespace ferry::executor {

/// A thread that waits for others, by its rank in the block.
struct Arrival {
  unsigned thread;
  const ferry_sim::Frame* frame;  ///< Of the call in which it waits.
};

/// The threads that have met at a barrier or a warp's collective. Those that have ended are absent.
struct Meeting {
  std::span<const Arrival> arrivals;
  unsigned first_warp;
  unsigned last_warp;  ///< One past.
  Lanes mask;          ///< As the collective names it; all lanes for a barrier.
  bool is_barrier;
  bool is_complete;  ///< False if some thread that should be here waits somewhere else.
};

/// Sees the blocks that one worker runs. Accesses show only in a checked build.
class BlockObserver {
 public:
  virtual ~BlockObserver() = default;

  virtual void block_began() = 0;
  /// Others have had the scheduler lock meanwhile.
  virtual void block_resumed() = 0;
  virtual void block_ended() = 0;

  /// Just before the access is made. False ends the launch instead.
  virtual bool accessed(unsigned thread, const ferry_sim::Access& access,
                        const ferry_sim::Site* site) = 0;
  virtual void fenced(unsigned thread, ferry_sim::Scope scope) = 0;
  virtual void met(const Meeting& meeting) = 0;
  virtual void left_out_of_mask(Arrival arrival, Lanes mask) = 0;
  /// Asked now and then. False ends the launch.
  virtual bool may_go_on() = 0;
  /// Where the calling thread of the operating system keeps a __shared__ variable.
  virtual void* place_shared(const ferry_sim::Variable& variable) = 0;
  /// Perhaps from a signal's handler.
  virtual void failed(unsigned thread, ferry_sim::Failure failure, const char* message) = 0;

  /// Addresses that are sure to be no stack's.
  ferry_sim::Range allocations;
};

/// Sees one launch. Its blocks run in order, and only while they have the scheduler lock. So no two
/// calls overlap, and they are the same on every run.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual SchedulerLock& scheduler_lock() = 0;
  virtual std::unique_ptr<BlockObserver> observe_blocks(ferry_sim::Block& worker) = 0;
  virtual void grid_barrier_passed() = 0;
  /// The caller does not have the scheduler lock.
  virtual void launch_ended() = 0;
};

}  // namespace ferry::executor
