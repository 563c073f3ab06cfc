#pragma once

#include <bit>

#include "executor/worker.hpp"

namespace ferry::executor {

/// Runs a widened kernel. The compiled code switches between a block's warps by itself, so they all
/// run on one fiber, and this class has nothing to schedule.
class WarpWorker final : public Worker {
 public:
  /// The stack holds the local variables of all lanes, and has room for a call that one lane makes.
  WarpWorker()
      : Worker(ferry_sim::max_widened_local_bytes * warp_lanes * max_vectors * 2 +
               thread_stack_bytes) {}

 private:
  void begin_launch() override { warp_count = launched().warps().warps.size(); }

  void begin_threads() override { warp = launched().warps().warps.data(); }

  void run_threads() override {
    launched().warps().code->run(launched().launch().arguments.data(), *this);
  }

  Suspects suspects(ferry_sim::Failure failure) const override {
    // A lane asserts or traps by itself, with threadIdx set for it.
    if (failure != ferry_sim::Failure::bad_address) return {rank_of_index(), rank_of_index()};
    const unsigned first_rank = warp->rows[0].rank;
    return {first_rank, first_rank + static_cast<unsigned>(std::popcount(warp->lanes)) - 1};
  }
};

}  // namespace ferry::executor
