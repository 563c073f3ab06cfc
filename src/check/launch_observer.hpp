#pragma once

#include <chrono>

#include "check/engine.hpp"
#include "check/undo_log.hpp"

namespace ferry::check {

/// Forwards the executor's events for one launch to the engine.
class LaunchObserver final : public executor::Observer {
 public:
  using Clock = std::chrono::steady_clock;

  /// A thread that could not continue. Its call stack is kept and looked up later, because a signal
  /// handler has too little stack space for that.
  struct Stop {
    std::uint64_t block;
    unsigned thread;
    ferry_sim::Failure failure;
    std::string message;
    Stack stack;
  };

  LaunchObserver(Engine& owner, OperationPtr operation, const executor::Launch& launched);

  executor::SchedulerLock& scheduler_lock() override { return engine.scheduler_lock(); }
  std::unique_ptr<executor::BlockObserver> observe_blocks(ferry_sim::Block& worker) override;
  void grid_barrier_passed() override { engine.tell(&Rule::grid_barrier_passed, *launch); }
  executor::BlockRange chosen_blocks() const override { return chosen_; }
  bool begin_trial() override;
  void end_trial() override;
  void ran_unchecked_blocks() override;
  void launch_ended() override;

  /// Returns why a block that began at `began` has run out of time, or an empty string if it may
  /// continue.
  std::string lateness(Clock::time_point began);

  Engine& engine;
  /// The launch that is observed. During a trial, this is a copy of the real one.
  OperationPtr launch;
  std::optional<UndoLog> undo_log;
  std::optional<Stop> stop;

 private:
  void count_all_as_written();

  const bool has_hooks_;
  const Clock::time_point began_ = Clock::now();
  executor::BlockRange chosen_;
  bool is_past_deadline_ = false;
  OperationPtr real_launch_;
  std::optional<Clock::time_point> trial_deadline_;
};

}  // namespace ferry::check
