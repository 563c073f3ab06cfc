#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstdint>

#include "executor/abi.hpp"

namespace ferry::executor {

/// A bit for each lane of a warp.
using Lanes = std::uint32_t;

void for_each_lane(Lanes lanes, auto call) {
  for (; lanes != 0; lanes &= lanes - 1) call(static_cast<unsigned>(std::countr_zero(lanes)));
}

/// Compares how far two threads have come in the control flow, given their innermost frames. The
/// thread that is further behind is less. The outermost frames that differ decide, by site and then
/// by loop iteration.
std::strong_ordering compare_progress(const ferry_sim::Frame* a, const ferry_sim::Frame* b);

/// Records what each lane of a warp waits for, and chooses the lanes that go on next. All ready
/// lanes run to their next wait before any more are released, which keeps them in step.
class Warp {
 public:
  /// `live` has the lanes that have not ended, and `ready` those of them that are waiting to run.
  void reset(Lanes live, Lanes ready);

  bool has_ready() const { return ready_ != 0; }
  unsigned take_ready() {
    const auto lane = static_cast<unsigned>(std::countr_zero(ready_));
    ready_ &= ready_ - 1;
    return lane;
  }

  bool take_next_after(unsigned lane) {
    const Lanes next = ready_ & Lanes{2} << lane;
    ready_ ^= next;
    return next != 0;
  }

  void end(unsigned lane) { live_ &= ~bit(lane); }
  void pause(unsigned lane) {
    paused_ |= bit(lane);
    ++overtakings_;
  }
  /// Pauses the lane until the lanes that paused before it have had a turn, since it may have freed
  /// a lock that they want.
  void give_way(unsigned lane) {
    pause(lane);
    giving_way_ = bit(lane);
  }
  void wait_at_barrier(unsigned lane) { at_barrier_ |= bit(lane); }
  void wait_to_exchange(unsigned lane, Lanes partners, std::uint64_t value);
  void wait_to_converge(unsigned lane, const ferry_sim::Frame* frame);
  void wait_to_step(unsigned lane, const ferry_sim::Frame* frame);

  /// Lets the lane make a volatile access at once if no other lane needs to keep in step with it
  /// and the warp's turn is not over. Returns false if the lane has to wait.
  bool step_alone(unsigned lane) {
    const bool can = (live_ & ~at_barrier_) == bit(lane) && steps_ < steps_in_a_turn;
    steps_ += can ? 1 : 0;
    return can;
  }

  /// After wait_to_exchange() or wait_to_converge(), the lanes that were released with this one.
  Lanes group_of(unsigned lane) const { return groups_[lane]; }
  const std::uint64_t* values() const { return delivered_.data(); }

  /// Each of these makes some lanes ready, and returns them.
  /// @{
  /// Releases a collective whose lanes have all arrived, or with `regardless`, an incomplete one.
  Lanes release_exchange(bool regardless);
  /// Releases the lanes furthest behind among those that wait to converge or at a volatile access.
  Lanes release_laggards();
  Lanes release_paused();
  Lanes release_barrier() { return make_ready(at_barrier_, at_barrier_); }
  /// @}

  /// The mask of the collective that was released last.
  Lanes named() const { return named_; }
  Lanes live() const { return live_; }
  Lanes at_barrier() const { return at_barrier_; }
  /// Returns whether the warp has work left, but has paused or used up its turn.
  bool is_resting() const { return paused_ != 0 || steps_ >= steps_in_a_turn; }

 private:
  static constexpr unsigned steps_in_a_turn = 1024;
  /// How often waiting lanes may be passed over. After that they are released, on the assumption
  /// that the running lanes are spinning on something that the waiting ones will do.
  static constexpr unsigned most_overtakings = 128;

  static Lanes bit(unsigned lane) { return Lanes{1} << lane; }
  Lanes make_ready(Lanes& waiting, Lanes lanes);
  Lanes hindmost(Lanes lanes) const;
  void form_group(Lanes lanes);

  Lanes live_ = 0;
  Lanes ready_ = 0;
  Lanes at_barrier_ = 0;
  Lanes exchanging_ = 0;
  Lanes converging_ = 0;
  Lanes stepping_ = 0;
  Lanes paused_ = 0;
  Lanes giving_way_ = 0;
  Lanes named_ = 0;
  unsigned steps_ = 0;
  unsigned overtakings_ = 0;

  std::array<Lanes, ferry_sim::warp_lanes> groups_{};
  std::array<std::uint64_t, ferry_sim::warp_lanes> offered_{};
  std::array<std::uint64_t, ferry_sim::warp_lanes> delivered_{};
  std::array<const ferry_sim::Frame*, ferry_sim::warp_lanes> frames_{};
};

}  // namespace ferry::executor
