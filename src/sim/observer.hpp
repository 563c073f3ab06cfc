#pragma once

#include <ferry_sim/abi.h>

#include <span>

#include "sim/warp.hpp"

namespace ferry::sim {

struct Launch;

/// A thread of the launch that is running.
struct Actor {
  ferry_sim::Index block;
  unsigned thread;  ///< Its rank in the block.
};

/// Sees a launch as it runs. Blocks then run in order on one thread, so the calls are the same on
/// every run, unless blocks wait for each other: then each has a thread, and calls may overlap.
/// Plain accesses are seen only in code that was compiled for the hooks in device/hooks.cpp.
class Observer {
 public:
  struct Arrival {
    unsigned thread;
    const void* code;
  };

  virtual ~Observer() = default;

  virtual void launch_began(const Launch&) {}
  virtual void launch_ended(const Launch&) {}
  virtual void block_began(ferry_sim::Index /*block*/) {}
  virtual void block_ended(ferry_sim::Index /*block*/) {}

  /// Just before the access is made.
  virtual void accessed(Actor, const ferry_sim::Access&) {}
  virtual void fenced(Actor, ferry_sim::Scope) {}
  /// Threads that have ended are not among the arrivals.
  virtual void barrier_passed(ferry_sim::Index /*block*/, std::span<const Arrival>) {}
  virtual void grid_barrier_passed(ferry_sim::Index /*block*/) {}
  /// It is not complete if a lane that the mask names waits somewhere else.
  virtual void warp_synced(ferry_sim::Index /*block*/, unsigned /*warp*/, Lanes,
                           bool /*is_complete*/) {}
};

}  // namespace ferry::sim
