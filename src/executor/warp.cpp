#include "executor/warp.hpp"

#include <tuple>
#include <utility>

namespace ferry::executor {

std::strong_ordering compare_progress(const ferry_sim::Frame* a, const ferry_sim::Frame* b) {
  const auto depth_of = [](const ferry_sim::Frame* frame) {
    int depth = 0;
    for (; frame; frame = frame->outer) ++depth;
    return depth;
  };
  int lead = depth_of(a) - depth_of(b);
  for (; lead > 0; --lead) a = a->outer;
  for (; lead < 0; ++lead) b = b->outer;
  // One virtual call may lead to several functions, whose sites have the same numbers.
  const auto key = [](const ferry_sim::Frame* frame) {
    return std::tuple(frame->site->order, frame->site, frame->round);
  };
  std::strong_ordering order = std::strong_ordering::equal;
  for (; a; a = a->outer, b = b->outer) {
    if (key(a) != key(b)) order = key(a) <=> key(b);
  }
  return order;
}

void Warp::reset(Lanes live, Lanes ready) {
  live_ = live;
  ready_ = ready;
  at_barrier_ = exchanging_ = converging_ = stepping_ = paused_ = giving_way_ = 0;
  steps_ = overtakings_ = 0;
}

void Warp::wait_to_exchange(unsigned lane, Lanes partners, std::uint64_t value) {
  exchanging_ |= bit(lane);
  groups_[lane] = partners | bit(lane);
  offered_[lane] = value;
}

void Warp::wait_to_converge(unsigned lane, const ferry_sim::Frame* frame) {
  converging_ |= bit(lane);
  frames_[lane] = frame;
}

void Warp::wait_to_step(unsigned lane, const ferry_sim::Frame* frame) {
  stepping_ |= bit(lane);
  frames_[lane] = frame;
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
  const Lanes waiting = stepping_ | converging_;
  if (waiting == 0 || steps_ >= steps_in_a_turn) return 0;
  if (overtakings_ >= most_overtakings) {
    overtakings_ = 0;
    for (Lanes rest = converging_; rest != 0;) {
      const Lanes group = hindmost(rest);
      form_group(group);
      rest &= ~group;
    }
    return make_ready(stepping_, stepping_) | make_ready(converging_, converging_);
  }
  const Lanes group = hindmost(waiting);
  if ((group & converging_) == 0) {
    overtakings_ = group == waiting ? 0 : overtakings_ + 1;
    ++steps_;
    return make_ready(stepping_, group);
  }
  // Hold the group back while any lane is paused: one that only seemed to spin may yet join it.
  if (paused_ != 0) return 0;
  if (group == waiting) overtakings_ = 0;
  form_group(group);
  return make_ready(converging_, group);
}

Lanes Warp::release_paused() {
  steps_ = 0;
  // Release in round-robin order from the lane that gave way. Otherwise two low lanes could pass a
  // lock between them for ever.
  const Lanes giver = std::exchange(giving_way_, 0);
  const Lanes others = paused_ & ~giver;
  const Lanes higher = others & -giver;
  return make_ready(paused_, higher != 0 ? higher : others != 0 ? others : paused_);
}

Lanes Warp::make_ready(Lanes& waiting, Lanes lanes) {
  waiting &= ~lanes;
  ready_ |= lanes;
  return lanes;
}

Lanes Warp::hindmost(Lanes lanes) const {
  Lanes group = 0;
  const ferry_sim::Frame* least = nullptr;
  for_each_lane(lanes, [&](unsigned lane) {
    const std::strong_ordering order =
        group == 0 ? std::strong_ordering::less : compare_progress(frames_[lane], least);
    if (std::is_lt(order)) {
      least = frames_[lane];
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
