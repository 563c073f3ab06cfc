#pragma once

#include "check/rule.hpp"

namespace ferry::check {

/// The copies into shared memory that the threads of a block have begun and not yet waited for.
class AsyncCopies {
 public:
  struct Store {
    AllocationRecord* allocation;
    std::size_t offset;
    std::size_t bytes;
    std::uint64_t group;
    unsigned thread;
    Time ended_at = 0;
  };

  void clear() {
    threads_.clear();
    tied_.clear();
  }
  bool is_copying(unsigned thread) const {
    return thread < threads_.size() && threads_[thread].is_copying;
  }
  void add(const MemoryAccess& store) {
    Thread& thread = threads_[store.thread];
    thread.stores.push_back(
        {store.allocation, store.offset(), store.bytes, thread.groups, store.thread});
  }

  /// Applies one step of thread `rank`, and calls `land` with each store that the step completes.
  void take(unsigned rank, ferry_sim::CopyStep step, unsigned groups, Time now, auto land) {
    using enum ferry_sim::CopyStep;
    if (step == wait_at_mbarrier) {
      std::ranges::for_each(tied_, land);
      return tied_.clear();
    }
    if (threads_.size() <= rank) threads_.resize(rank + 1);
    Thread& thread = threads_[rank];
    thread.is_copying = step == begin_copy;
    if (step == commit || step == wait_for_all || step == tie_to_mbarrier) ++thread.groups;
    if (step < wait_for_groups) return;
    const auto pending = std::ranges::find_if(
        thread.stores, [&](const Store& store) { return store.group + groups >= thread.groups; });
    for (Store& store : std::span(thread.stores.begin(), pending)) {
      store.ended_at = now;
      step == tie_to_mbarrier ? tied_.push_back(store) : land(store);
    }
    thread.stores.erase(thread.stores.begin(), pending);
  }

 private:
  struct Thread {
    bool is_copying = false;
    std::uint64_t groups = 0;  ///< The number of groups that it has committed.
    std::vector<Store> stores;
  };

  std::vector<Thread> threads_;
  /// The stores that are tied to an mbarrier. They are in flight until some thread waits at one.
  /// They then count as made before their own thread arrived there, so the mbarrier orders them as
  /// any signal would.
  std::vector<Store> tied_;
};

}  // namespace ferry::check
