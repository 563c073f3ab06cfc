#pragma once

#include <deque>
#include <map>
#include <vector>

#include "executor/fiber.hpp"
#include "executor/grid.hpp"
#include "executor/observer.hpp"

namespace ferry::executor {

/// Runs a grid's blocks one after another on the calling thread. LaneWorker and WarpWorker decide
/// how a block's threads take turns. Kernels run on fibers, so a fault can simply abandon the
/// stack.
class Worker : public ferry_sim::Block {
 public:
  using FiberSwitch = ferry_sim::FiberSwitch;

  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  virtual ~Worker() = default;

  /// Returns when the grid has no block left to claim.
  static void run(Grid& grid);
  /// Returns the worker that is running a kernel on this thread, or null.
  static Worker* running();

  void wait_for_grid(unsigned ordinal) final;
  void stall() final;
  bool is_cooperative() const final { return grid_->launch().configuration.is_cooperative; }
  bool is_on_a_stack(std::uintptr_t address) final;
  bool launch(const ferry_sim::Kernel& kernel, const ferry_sim::Configuration& configuration,
              const void* arguments) final;
  int print(const char* format, const void* arguments) final;
  void* allocate(std::size_t bytes) final { return grid_->machine().allocate(bytes); }
  void release(void* pointer) final { grid_->machine().release(pointer); }
  void fail(ferry_sim::Failure failure, const char* message) final;

  void run_children();

 protected:
  explicit Worker(std::size_t stack_bytes) : stack_bytes_(stack_bytes) {}

  /// The ranks of the first and the last thread that may have caused a failure.
  struct Suspects {
    unsigned first;
    unsigned last;
  };

  unsigned block_threads() const { return block_threads_; }
  /// Returns the linear index in the block that corresponds to the current threadIdx.
  unsigned rank_of_index() const;
  /// Returns the switch to the fiber `waiting`, or to a free fiber if `waiting` is null.
  FiberSwitch switch_to(Fiber* waiting);
  /// Sets the current fiber aside after its thread has ended. A thread of the same launch that has
  /// not begun can resume it, which costs less than starting a fiber afresh.
  void park_fiber() { parked_fibers_.push_back(fiber_); }
  Fiber* current_fiber() const { return fiber_; }

  Grid& launched() const { return *grid_; }
  /// Makes the next stall() give other blocks a turn.
  void lose_patience() { stalls_ = most_stalls; }
  /// Null unless the launch is checked.
  BlockObserver* observer() const { return observer_; }

 private:
  static constexpr unsigned most_stalls = 64;

  virtual void begin_launch() = 0;
  virtual void begin_threads() = 0;
  /// Calls the kernel until the block has ended. It returns on whichever fiber ends the last
  /// thread.
  virtual void run_threads() = 0;
  virtual Suspects suspects(ferry_sim::Failure failure) const = 0;

  template <class Kind>
  static void run_as(Grid& grid);
  void work_on(Grid& launched);
  void run_blocks();
  bool begin_block();
  void end_block();
  Fiber& fresh_fiber();
  void leave();

  Grid* grid_ = nullptr;
  BlockObserver* observer_ = nullptr;
  Grid::Share share_{};
  unsigned block_threads_ = 0;
  unsigned stalls_ = 0;

  std::size_t stack_bytes_;
  Fiber home_;
  Fiber* fiber_ = nullptr;
  std::deque<Fiber> fibers_;
  std::vector<Fiber*> idle_fibers_;
  std::vector<Fiber*> parked_fibers_;
  std::map<std::uintptr_t, ferry_sim::Range> stacks_;  // Keyed by end address.
  std::deque<Launch> children_;
};

inline Worker::FiberSwitch Worker::switch_to(Fiber* waiting) {
  Fiber& mine = *fiber_;
  if (!waiting && !parked_fibers_.empty()) {
    waiting = parked_fibers_.back();
    parked_fibers_.pop_back();
  }
  Fiber& theirs = waiting ? *waiting : fresh_fiber();
  fiber_ = &theirs;
  if (observer_) own_stack = theirs.stack();
  return mine.switch_to(theirs);
}

}  // namespace ferry::executor
