#pragma once

#include <ferry/mirror.hpp>

#include "mirror/placement.hpp"
#include "mirror/walk.hpp"

namespace ferry::mirror {

/// A graph's pointers and the memory that they reach. The memory is fixed, and the pointers may
/// move about in it.
class Shape {
 public:
  struct Change {
    std::size_t index;
    Link link;
  };
  using Changes = std::vector<Change>;

  /// A problem whose path is still to be found.
  struct Refusal {
    std::size_t link;
    Problem problem;
  };

  Shape(detail::Graph graph, std::size_t view_alignment);
  Shape(const Shape&) = delete;
  Shape& operator=(const Shape&) = delete;
  ~Shape() = default;

  const Links& links() const { return links_; }
  const Placement& placement() const { return placement_; }
  /// Goes up whenever a link changes.
  std::size_t version() const { return version_; }

  /// Follows the host where it has relinked the graph, and refuses any other change.
  void check_host();

  /// How the host's pointers differ from the links. Throws a Refusal for one that leaves the graph.
  Changes find_changes() const;
  void apply(const Changes& changes);

  /// The host's graph must be sound, since this walks it.
  [[noreturn]] void refuse(const Refusal& refusal) const;

  /// The host's bytes as a piece. Refuses those that are not in the graph.
  Piece locate(Address address, std::size_t bytes) const;

 private:
  std::size_t next_change(std::size_t from) const;
  std::optional<Problem> find_misfit(const Member& member, const Reading& reading) const;
  bool has_known_slots(const Layout& layout, std::size_t offset) const;
  Links walk_within() const;

  detail::Graph graph_;
  Member root_member_;
  Links links_;
  Placement placement_;
  std::size_t bytes_reached_ = 0;
  std::size_t version_ = 0;
};

}  // namespace ferry::mirror
