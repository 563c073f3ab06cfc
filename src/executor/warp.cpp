#include "executor/warp.hpp"

#include <utility>

namespace ferry::executor {

std::weak_ordering Position::operator<=>(const Position& other) const {
  const auto depth_of = [](const ferry_sim::Frame* each) { return each ? each->depth : 0; };
  const ferry_sim::Frame* mine = frame;
  const ferry_sim::Frame* theirs = other.frame;
  while (depth_of(mine) > depth_of(theirs)) mine = mine->outer;
  while (depth_of(theirs) > depth_of(mine)) theirs = theirs->outer;
  // The outermost difference decides.
  std::weak_ordering order = std::weak_ordering::equivalent;
  for (; mine && theirs; mine = mine->outer, theirs = theirs->outer) {
    if (mine->site != theirs->site) order = std::weak_ordering::equivalent;
    if (mine->site == theirs->site && mine->progress != theirs->progress)
      order = mine->progress <=> theirs->progress;
  }
  return std::is_neq(order)
             ? order
             : std::pair(other.stack_depth, code) <=> std::pair(stack_depth, other.code);
}

void Warp::reset(Lanes live, Lanes ready) {
  live_ = live;
  ready_ = ready;
  at_barrier_ = exchanging_ = converging_ = stepping_ = paused_ = 0;
  steps_ = overtakings_ = 0;
}

void Warp::wait_to_exchange(unsigned lane, Lanes partners, std::uint64_t value) {
  exchanging_ |= bit(lane);
  groups_[lane] = partners | bit(lane);
  offered_[lane] = value;
}

void Warp::wait_to_converge(unsigned lane, int line) {
  converging_ |= bit(lane);
  positions_[lane] = {nullptr, 0, static_cast<std::uintptr_t>(line)};
}

void Warp::wait_to_step(unsigned lane, Position position) {
  stepping_ |= bit(lane);
  positions_[lane] = position;
}

Lanes Warp::release_exchange(bool regardless) {
  for (Lanes rest = exchanging_; rest != 0;) {
    const Lanes wanted = groups_[static_cast<unsigned>(std::countr_zero(rest))];
    Lanes came = 0;
    for_each_lane(rest & wanted,
                  [&](unsigned lane) { came |= groups_[lane] == wanted ? bit(lane) : 0; });
    rest &= ~came;
    if (came != (wanted & live_) && !regardless) continue;
    named_ = wanted;
    form_group(came);
    delivered_ = offered_;
    return make_ready(exchanging_, came);
  }
  return 0;
}

Lanes Warp::release_laggards() {
  if ((stepping_ | converging_) == 0 || steps_ >= steps_in_a_turn) return 0;
  const bool is_overdue = overtakings_ >= most_overtakings;
  if (converging_ != 0 && (is_overdue || (stepping_ | paused_) == 0)) {
    const Lanes group = hindmost(converging_);
    overtakings_ = 0;
    form_group(group);
    return make_ready(converging_, group);
  }
  const Lanes group = is_overdue ? stepping_ : hindmost(stepping_);
  overtakings_ = group == stepping_ && converging_ == 0 ? 0 : overtakings_ + 1;
  ++steps_;
  return make_ready(stepping_, group);
}

Lanes Warp::release_paused() {
  steps_ = 0;
  return make_ready(paused_, paused_);
}

Lanes Warp::make_ready(Lanes& waiting, Lanes lanes) {
  waiting &= ~lanes;
  ready_ |= lanes;
  return lanes;
}

Lanes Warp::hindmost(Lanes lanes) const {
  Lanes group = 0;
  Position least{};
  for_each_lane(lanes, [&](unsigned lane) {
    const std::weak_ordering order =
        group == 0 ? std::weak_ordering::less : positions_[lane] <=> least;
    if (std::is_lt(order)) {
      least = positions_[lane];
      group = 0;
    }
    if (std::is_lteq(order)) group |= bit(lane);
  });
  return group;
}

void Warp::form_group(Lanes lanes) {
  for_each_lane(lanes, [&](unsigned lane) { groups_[lane] = lanes; });
}

}  // namespace ferry::executor
