#pragma once

#include <array>
#include <span>

#include "executor/worker.hpp"

namespace ferry::executor {

/// Runs a widened kernel a warp at a time. The lanes of a warp never wait for each other there, and
/// every barrier is the whole block's, so the warps only have to take turns.
class WarpWorker final : public Worker {
 public:
  WarpWorker();

  FiberSwitch barrier(unsigned votes, unsigned warps) override;
  unsigned votes_at_barrier() const override { return counted_votes_; }
  FiberSwitch end_thread() override;
  void poll() override;

 private:
  /// A bit for each warp of the block.
  using Warps = std::uint64_t;

  void begin_launch() override { plan_ = launched().warps()->warps; }
  void begin_threads() override;
  void run_threads() override;
  Suspects suspects(ferry_sim::Failure failure) const override;

  bool has_waited() const { return warps_end == nullptr; }
  std::size_t current() const { return static_cast<std::size_t>(warp - plan_.data()); }
  /// To another warp, unless the current one is the next to go on.
  FiberSwitch wait();
  /// Makes the next ready warp the current one, and returns its fiber.
  Fiber* pick_warp();

  std::span<const ferry_sim::WarpRows> plan_;
  /// Null for a warp that has not begun, or has ended.
  std::array<Fiber*, max_vectors> waiting_on_{};
  Warps live_ = 0;
  Warps ready_ = 0;
  Warps paused_ = 0;
  unsigned votes_ = 0;
  unsigned counted_votes_ = 0;
};

}  // namespace ferry::executor
