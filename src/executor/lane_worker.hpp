#pragma once

#include <array>
#include <utility>
#include <vector>

#include "executor/warp.hpp"
#include "executor/worker.hpp"

namespace ferry::executor {

/// Runs a kernel one thread at a time. A block starts as a loop over its threads on one fiber. The
/// first thread that has to wait keeps that fiber. From then on, each thread that waits keeps a
/// fiber of its own, and switches directly to the next thread.
class LaneWorker final : public ferry_sim::Threads, public Worker {
 public:
  LaneWorker();

  FiberSwitch barrier(unsigned votes, unsigned warps) override;
  unsigned votes_at_barrier() const override { return barriers_[warp_index_].result; }
  FiberSwitch exchange(unsigned partners, std::uint64_t value) override;
  FiberSwitch sync_lanes(unsigned partners) override;
  FiberSwitch converge() override;
  ferry_sim::Exchange exchanged() const override;
  FiberSwitch end_thread() override;
  void step(const volatile void* read) override;
  void poll() override;
  ferry_sim::Taint observe(const ferry_sim::Access& access, const ferry_sim::Site* site,
                           ferry_sim::Shortcut* shortcut) override;
  void offer_taint(ferry_sim::Taint taint) override { threads_[rank].offered_taint = taint; }
  ferry_sim::Taint taint_from(unsigned source) const override {
    return threads_[warp_index_ * warp_lanes + source].delivered_taint;
  }
  ferry_sim::Taint taint_of_ballot() const override { return ballot_taints_[warp_index_]; }
  void observe_running() override;
  void* place_shared(const ferry_sim::Variable& variable) override;

 private:
  static constexpr unsigned max_warps = max_block_threads / warp_lanes;
  static constexpr unsigned nobody = max_block_threads;

  struct alignas(64) Thread {
    Fiber* fiber = nullptr;  ///< Null until the thread first waits.
    Index index{};
    bool orders_memory = false;  ///< Whether the exchange that it waits in orders memory.
    const ferry_sim::Frame* waits_in = nullptr;
    const ferry_sim::Site* last_site = nullptr;  ///< The site of its latest volatile access.
    const volatile void* last_read = nullptr;    ///< The address that the access read, if any.
    std::uint64_t polled_in = 0;                 ///< The block_serial_ at its latest poll().
    ferry_sim::Taint offered_taint = 0;
    ferry_sim::Taint delivered_taint = 0;
  };

  struct Barrier {
    unsigned warps = 0;
    unsigned votes = 0;
    unsigned result = 0;
  };

  // Starting, suspending and ending threads: lane_worker.cpp.
  void begin_launch() override;
  void begin_threads() override;
  void run_threads() override;
  Suspects suspects(ferry_sim::Failure) const override { return {thread_rank(), thread_rank()}; }
  bool has_waited() const { return row_end == 0; }
  unsigned thread_rank() const { return has_waited() ? rank : rank_of_index(); }
  /// Returns the current thread's lane, after preparing the block for threads to wait if need be.
  unsigned lane() {
    if (!has_waited()) begin_waiting(rank_of_index());
    return rank % warp_lanes;
  }
  void begin_waiting(unsigned current);
  FiberSwitch meet(unsigned partners, std::uint64_t value, bool orders_memory);
  /// Returns the switch to the next thread, or no switch if the current thread is picked again.
  FiberSwitch wait();
  /// Returns the switch to the thread that pick_thread() has chosen.
  FiberSwitch hand_over();
  bool pick_thread();

  // Choosing which threads may go on: lane_worker_waits.cpp.
  bool find_ready_warp();
  unsigned leading_warp() const { return launched().is_trial() ? warp_count_ - 1 : 0; }
  bool release_exchange(bool regardless);
  bool release_barriers(bool regardless);
  void release_barrier(unsigned first_warp, unsigned last_warp);
  bool release_paused();
  Warp& warp() { return warps_[warp_index_]; }

  // What the observer is told: lane_worker_observed.cpp.
  void yield_if_spinning(const ferry_sim::Access& access);
  void let_waiters_see_each_signal(const ferry_sim::Access& access, const ferry_sim::Site* site);
  void tell_of_barrier(unsigned first_warp, unsigned last_warp);
  void tell_of_exchange(Lanes lanes, bool is_complete);
  void add_arrivals(unsigned warp_index, Lanes lanes);

  std::array<Thread, max_block_threads> threads_;
  /// The address and site of each thread's latest volatile or atomic access.
  std::array<std::pair<const volatile void*, const ferry_sim::Site*>, max_block_threads>
      last_strong_{};
  std::vector<Arrival> arrivals_;
  const volatile void* last_observed_ = nullptr;
  unsigned repeats_ = 0;
  unsigned warp_count_ = 0;
  unsigned warp_index_ = 0;
  std::uint64_t block_serial_ = 0;
  bool knows_indices_ = false;
  std::array<Warp, max_warps> warps_;
  std::array<Barrier, max_warps> barriers_;
  std::array<ferry_sim::Taint, max_warps> ballot_taints_{};
};

inline bool LaneWorker::pick_thread() {
  // Try the next lane first. The processor can predict this branch, but not a search of the lanes.
  if (warp().take_next_after(rank % warp_lanes)) [[likely]] {
    ++rank;
    return true;
  }
  if (!warp().has_ready() && !find_ready_warp()) return false;
  rank = warp_index_ * warp_lanes + warp().take_ready();
  return true;
}

inline LaneWorker::FiberSwitch LaneWorker::hand_over() {
  const Thread& next = threads_[rank];
  __builtin_prefetch(&threads_[(rank + 6) % max_block_threads]);
  __builtin_prefetch(threads_[(rank + 4) % max_block_threads].fiber);
  if (const Fiber* const later = threads_[(rank + 2) % max_block_threads].fiber) later->prefetch();
  const FiberSwitch next_fiber = switch_to(next.fiber);
  *thread_index = next.index;
  return next_fiber;
}

[[gnu::always_inline]] inline LaneWorker::FiberSwitch LaneWorker::wait() {
  threads_[rank].fiber = current_fiber();
  pick_thread();
  return threads_[rank].fiber == current_fiber() ? FiberSwitch{} : hand_over();
}

}  // namespace ferry::executor
