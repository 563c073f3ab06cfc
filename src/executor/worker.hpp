#pragma once

#include <array>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "executor/fiber.hpp"
#include "executor/grid.hpp"
#include "executor/observer.hpp"
#include "executor/warp.hpp"

namespace ferry::executor {

/// Runs a grid's blocks one after another, on the calling thread. A block starts as a loop over its
/// threads on one fiber. A thread that has to wait keeps the fiber, and from then on a thread gets
/// one of its own, and hands over straight to the next when it waits.
class Worker final : public ferry_sim::Block {
 public:
  using FiberSwitch = ferry_sim::FiberSwitch;

  /// Returns when the grid has no block left to claim.
  static void run(Grid& grid);
  /// The one that is running a kernel on this thread, or null.
  static Worker* running();

  FiberSwitch barrier(bool vote, unsigned warps) override;
  unsigned votes_at_barrier() const override { return barriers_[warp_index_].result; }
  FiberSwitch exchange(unsigned partners, std::uint64_t value) override;
  FiberSwitch converge() override;
  ferry_sim::Exchange exchanged() const override;
  FiberSwitch end_thread() override;
  void grid_barrier() override;
  bool is_cooperative() const override { return grid_->launch().configuration.is_cooperative; }
  void step(const volatile void* read) override;
  void poll() override;
  void observe(const ferry_sim::Access& access, const ferry_sim::Site* site) override;
  void observe_fence(ferry_sim::Scope scope) override;
  void observe_running() override;
  void* place_shared(const ferry_sim::Variable& variable) override;
  bool is_on_a_stack(std::uintptr_t address) override;
  bool launch(const ferry_sim::Kernel& kernel, const ferry_sim::Configuration& configuration,
              const void* arguments) override;
  int print(const char* format, const void* arguments) override;
  void* allocate(std::size_t bytes) override { return grid_->machine().allocate(bytes); }
  void release(void* pointer) override { grid_->machine().release(pointer); }
  void fail(ferry_sim::Failure failure, const char* message) override;

  void run_children();

 private:
  static constexpr unsigned max_warps = max_block_threads / warp_lanes;
  static constexpr unsigned nobody = max_block_threads;

  struct alignas(64) Thread {
    Fiber* fiber = nullptr;  ///< Null until it first waits.
    Index index{};
    const ferry_sim::Frame* waits_in = nullptr;
    const ferry_sim::Site* last_site = nullptr;  ///< Of its latest volatile access.
    const volatile void* last_read = nullptr;    ///< By that access.
    std::uint64_t polled_in = 0;                 ///< The serial number of a block.
  };

  struct Barrier {
    unsigned warps = 0;
    unsigned votes = 0;
    unsigned result = 0;
  };

  // The threads' comings and goings: worker.cpp.
  void work_on(Grid& launched);
  void run_threads();
  bool begin_block();
  void end_block();
  bool has_waited() const { return row_end == 0; }
  unsigned thread_rank() const;
  /// The current thread's lane, once the block is ready for threads to wait.
  unsigned lane() {
    if (!has_waited()) begin_waiting();
    return rank_ % warp_lanes;
  }
  void begin_waiting();
  /// To another thread, unless the warp releases this one first.
  FiberSwitch wait();
  /// To the thread that has been picked.
  FiberSwitch hand_over();
  bool pick_thread();
  Fiber& fresh_fiber();
  void leave();

  // Who may go on: worker_waits.cpp.
  bool find_ready_warp();
  bool release_exchange(bool regardless);
  bool release_barriers(bool regardless);
  void release_barrier(unsigned first_warp, unsigned last_warp);
  bool release_paused();
  void stall();
  Warp& warp() { return warps_[warp_index_]; }

  // What the observer is told: worker_observed.cpp.
  void yield_if_spinning(const ferry_sim::Access& access);
  void tell_of_barrier(unsigned first_warp, unsigned last_warp);
  void tell_of_exchange(Lanes lanes, bool is_complete);
  void add_arrivals(unsigned warp_index, Lanes lanes);

  std::array<Thread, max_block_threads> threads_;
  Grid* grid_ = nullptr;
  BlockObserver* observer_ = nullptr;
  std::vector<Arrival> arrivals_;
  const volatile void* last_observed_ = nullptr;
  unsigned repeats_ = 0;
  unsigned stalls_ = 0;
  Grid::Share share_{};
  unsigned thread_count_ = 0;
  unsigned warp_count_ = 0;
  unsigned rank_ = 0;
  unsigned warp_index_ = 0;
  std::uint64_t block_serial_ = 0;
  unsigned grid_barriers_ = 0;
  bool knows_indices_ = false;

  Fiber home_;
  Fiber* fiber_ = nullptr;
  std::deque<Fiber> fibers_;
  std::vector<Fiber*> idle_fibers_;
  std::map<std::uintptr_t, ferry_sim::Range> stacks_;  // By their ends.
  std::array<Warp, max_warps> warps_;
  std::array<Barrier, max_warps> barriers_;
  std::deque<Launch> children_;
};

inline bool Worker::pick_thread() {
  // The processor can guess this and run ahead, which it cannot past a search of the lanes.
  if (warp().take_next_after(rank_ % warp_lanes)) [[likely]] {
    ++rank_;
    return true;
  }
  if (!warp().has_ready() && !find_ready_warp()) return false;
  rank_ = warp_index_ * warp_lanes + warp().take_ready();
  return true;
}

inline Worker::FiberSwitch Worker::hand_over() {
  const Thread& next = threads_[rank_];
  if (const Fiber* const later = threads_[(rank_ + 2) % max_block_threads].fiber) later->prefetch();
  Fiber& mine = *fiber_;
  Fiber& theirs = next.fiber ? *next.fiber : fresh_fiber();
  fiber_ = &theirs;
  if (observer_) own_stack = theirs.stack();
  const FiberSwitch next_fiber = mine.switch_to(theirs);
  *thread_index = next.index;
  return next_fiber;
}

[[gnu::always_inline]] inline Worker::FiberSwitch Worker::wait() {
  threads_[rank_].fiber = fiber_;
  pick_thread();
  return threads_[rank_].fiber == fiber_ ? FiberSwitch{} : hand_over();
}

}  // namespace ferry::executor
