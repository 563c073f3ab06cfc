#pragma once

#include <utility>
#include <vector>

#include "check/shadow.hpp"

namespace ferry::check {

/// All the releases to one flag, in the order in which they were made.
using Chain = std::uint32_t;
constexpr Chain no_chain = 0;

/// A set of releases. With each release, it holds the earlier ones of that chain, and all that the
/// releasing thread had acquired. It replaces a vector clock, which would need an entry for every
/// thread of a grid.
using Knowledge = std::uint32_t;
constexpr Knowledge no_knowledge = 0;

/// Stores Knowledge sets as the nodes of a graph, so that they share their common parts.
class Signals {
 public:
  Chain open_chain() { return ++chains_; }
  /// Returns the set of a new release. `earlier` is the chain so far, and `acquired` is what the
  /// releasing thread has acquired.
  Knowledge release(Chain chain, Time now, Knowledge earlier, Knowledge acquired);
  Knowledge join(Knowledge a, Knowledge b);

  Time latest_in(Knowledge set) const { return nodes_[set].at; }
  /// Returns whether the set has a release of `chain` at time `from` or later. Each step of the
  /// search decrements `patience`, and the answer is true if that runs out.
  bool has(Knowledge set, Chain chain, Time from, int& patience);
  /// Takes one step from `patience`, and returns whether it has run out.
  bool gives_up(int& patience);
  /// Returns whether a search has given up since the last call. It may have hidden a race.
  bool take_has_given_up() { return std::exchange(has_given_up_, false); }

  /// Returns whether the graph has reached its limit, after which no set grows.
  bool is_full() const { return nodes_.size() >= most_nodes; }

 private:
  static constexpr std::size_t most_nodes = std::size_t{1} << 23;

  struct Node {
    Time at;  ///< The time of the set's latest release.
    Chain chain;
    std::array<Knowledge, 2> parts;
    std::uint32_t search = 0;  ///< The latest search that has visited this node.
  };

  Knowledge add(Node node);

  std::vector<Node> nodes_{Node{}};
  Chain chains_ = no_chain;
  std::uint32_t searches_ = 0;
  bool has_given_up_ = false;
  std::vector<Knowledge> pending_;
};

}  // namespace ferry::check
