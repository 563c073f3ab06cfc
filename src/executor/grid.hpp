#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "executor/awaited_flags.hpp"
#include "executor/executor.hpp"
#include "executor/limits.hpp"
#include "executor/warp_plan.hpp"

namespace ferry::executor {

/// The state that the workers of one running launch share.
class Grid {
 public:
  /// A trial is the checker's second run of a launch. It runs the blocks and their warps in
  /// reverse, and gives up if they wait for long.
  enum class Order { forward, trial };

  /// The grid runs only the launch's blocks that lie within `blocks`. `observer` may be null.
  Grid(const Launch& launch, Machine& machine, Observer* observer, BlockRange blocks = {},
       Order order = Order::forward);

  /// Returns when every block has ended, or one has failed.
  void run();

  const Launch& launch() const { return launch_; }
  Machine& machine() const { return machine_; }
  Observer* observer() const { return observer_; }
  bool is_trial() const { return order_ == Order::trial; }
  const WarpPlan& warps() const { return warps_; }
  std::optional<Fault>& fault() { return fault_; }
  std::deque<Launch>& children() { return children_; }
  /// Use this only under an observer, where one thread runs at a time, since it has no lock.
  AwaitedFlags& awaited_flags() { return awaited_flags_; }

  struct Share {
    std::uint64_t first;
    std::uint64_t count;  ///< 0 when none are left.
  };

  Share claim();
  bool has_failed() const { return has_failed_.load(std::memory_order_relaxed); }
  void fail(Fault fault);
  void adopt(std::deque<Launch>& children);

  /// Reports that a block can only spin. If stalls persist, the block may be waiting for one that
  /// has not begun, so the grid starts more workers.
  void note_stall();
  /// Takes the place of note_stall() under an observer. It lets one more block begin, or if none
  /// can, gives every other running block a turn.
  void give_way();
  /// Waits at the grid's barrier in a cooperative launch. A block that has ended is not waited for.
  void wait_for_all_blocks();
  void note_block_end();

 private:
  void work();
  bool can_begin_more() const;
  void hand_to_new_worker();
  bool add_workers(std::uint64_t count);
  void pass_barrier_if_full();

  const Launch& launch_;
  Machine& machine_;
  Observer* const observer_;
  const Order order_;
  const WarpPlan warps_;
  const std::uint64_t blocks_;  // One past the last block to run.
  const std::uint64_t share_size_;
  std::atomic<bool> has_failed_ = false;

  std::mutex mutex_;
  std::optional<Fault> fault_;
  std::deque<Launch> children_;
  std::vector<std::thread> extra_workers_;
  unsigned turns_given_ = 0;
  AwaitedFlags awaited_flags_;
  std::uint64_t stalled_at_block_ = 0;
  std::chrono::steady_clock::time_point stalled_since_;

  std::condition_variable barrier_passed_;
  std::uint64_t barriers_ = 0;
  std::uint64_t waiting_blocks_ = 0;
  std::uint64_t ended_blocks_ = 0;

  // This is kept on another cache line than has_failed_, which every block reads.
  std::atomic<std::uint64_t> next_block_;
};

}  // namespace ferry::executor
