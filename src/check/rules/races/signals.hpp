#pragma once

#include <unordered_map>
#include <vector>

#include "check/rules/races/timeline.hpp"

namespace ferry::check {

/// Names a set of flags, counters and locks. One thread that uses two joins their sets, which
/// stands in for the vector clock that would pass from one to the other. That can hide a race, but
/// never invents one.
using Channel = std::uint32_t;
constexpr Channel no_channel = 0;

/// Up to when a fence covers the accesses of its own thread, of its warp, and of its block.
struct Coverage {
  Time thread = 0;
  Time warp = 0;
  Time block = 0;
};

/// A fence that its thread has made known, by an atomic or a volatile store.
struct Release {
  Time at;
  Coverage covers;
  unsigned thread;
  Channel channel;
  bool is_for_own_block;
};

/// The addresses through which threads signal to each other.
class Signals {
 public:
  struct Location {
    Channel channel = no_channel;
    Time released_at = 0;
    std::uint64_t released_by = 0;  ///< The operation's number.
  };

  Location* find(Address address) {
    const auto found = locations_.empty() ? locations_.end() : locations_.find(address);
    return found == locations_.end() ? nullptr : &found->second;
  }
  Location& at(Address address) { return locations_[address]; }

  Channel open() {
    parents_.push_back(static_cast<Channel>(parents_.size()));
    return parents_.back();
  }

  Channel root_of(Channel channel) {
    while (parents_[channel] != channel) channel = parents_[channel] = parents_[parents_[channel]];
    return channel;
  }

  Channel join(Channel a, Channel b) {
    if (a == no_channel || b == no_channel) return a + b;
    const Channel root = root_of(a);
    return parents_[root_of(b)] = root;
  }

 private:
  std::unordered_map<Address, Location> locations_;
  std::vector<Channel> parents_{no_channel};
};

}  // namespace ferry::check
