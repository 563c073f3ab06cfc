#pragma once

#include <ferry/mirror.hpp>

#include "mirror/placement.hpp"
#include "mirror/walk.hpp"

namespace ferry::mirror {

/// A graph's pointers at one time.
struct Wiring {
  Links links;
  Slots slots{};
  std::size_t bytes_reached = 0;
};

/// The numbers of the links to hold against the host's pointers, in order. Nothing stands for all.
using Watched = std::optional<std::vector<std::size_t>>;

/// A graph's pointers and the memory that they reach. The memory is fixed, and the pointers may
/// move about in it.
class Topology {
 public:
  /// A problem whose path is still to be found.
  struct Refusal {
    Link link;
    Problem problem;
  };

  Topology(detail::Graph graph, Spacing spacing);
  Topology(const Topology&) = delete;
  Topology& operator=(const Topology&) = delete;
  ~Topology() = default;

  const Wiring& wiring() const { return wiring_; }
  const Links& links() const { return wiring_.links; }
  const Slots& slots() const { return wiring_.slots; }
  const Placement& placement() const { return placement_; }
  /// Goes up whenever a link changes.
  std::size_t version() const { return version_; }

  /// Follows the host where it has relinked the graph, and refuses any other change. It looks at
  /// the whole graph only if one of those links has changed.
  void check_host(const Watched& watched = {});

  /// The host's pointers, if they differ from the links. Refuses one that leaves the graph, or
  /// throws a Refusal for it.
  std::optional<Wiring> find_changes(const Watched& watched) const;
  void apply(Wiring wiring);

  /// The host's graph must be sound, since this walks it.
  [[noreturn]] void refuse(const Refusal& refusal) const;

  /// The host's bytes as a piece. Refuses those that are not in the graph.
  Piece locate(Address address, std::size_t bytes) const;

 private:
  const Link* first_change(const Watched& watched) const;
  std::optional<Problem> find_misfit(const Member& member, const Reading& reading) const;
  std::optional<Problem> find_switch(const Link& link, const Reading& reading) const;
  bool has_known_slots(const Layout& layout, std::size_t offset) const;
  Wiring walk_within() const;
  Wiring complete(Wiring reached) const;
  std::size_t find_target_offset(const Link& link) const;

  detail::Graph graph_;
  Member root_member_;
  Wiring wiring_;
  Placement placement_;
  std::size_t version_ = 0;
};

}  // namespace ferry::mirror
