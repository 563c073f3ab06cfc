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

/// The sorted indices of the links to compare with the host's pointers. An empty optional means
/// all.
using Watched = std::optional<std::vector<std::size_t>>;

/// A graph's pointers and the memory that they reach. The memory is fixed, and the pointers may
/// move about in it.
class Topology {
 public:
  /// Thrown for a bad link. refuse() turns it into an Error that names the link's path.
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

  /// Updates the links if the host has relinked the graph, and refuses any other change. It walks
  /// the whole graph only if one of the `watched` links has changed.
  void check_host(const Watched& watched = {});

  /// Returns the host's current pointers if they differ from the links. For a pointer that leaves
  /// the graph, it throws an Error or a Refusal.
  std::optional<Wiring> find_changes(const Watched& watched) const;
  void apply(Wiring wiring);

  /// Throws the Error for `refusal`. It walks the host's graph to find the path, so that must be
  /// sound.
  [[noreturn]] void refuse(const Refusal& refusal) const;

  /// Returns the piece for these host bytes. Refuses bytes that are not in the graph.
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
