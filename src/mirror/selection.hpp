#pragma once

#include "mirror/topology.hpp"

// Which bytes of a graph a push or a pull moves.
namespace ferry::mirror {

/// Returns the bytes of `part` and of everything that it reaches.
Pieces select(const Topology& topology, const detail::Part& part);

/// Returns the links to check before moving `pieces`, which were selected for `part`. Those are the
/// links inside the pieces, and any within `object_bytes` of the part, since the part may be their
/// count.
Watched links_near(const Topology& topology, const detail::Part& part, const Pieces& pieces,
                   std::size_t object_bytes);

/// Throws a Refusal if a pointer in the part leads out of it, to values that have not come back.
void require_closed(const Pieces& part, const Wiring& wiring);

/// Returns the bytes that only pointers to const reach. Bytes that no pointer reaches any more stay
/// read-only if they are in `before`.
Pieces select_read_only(const Wiring& wiring, const Pieces& before);

Pieces subtract(const Pieces& pieces, const Pieces& holes);
/// Returns the holes that overlap one of the pieces.
Pieces touching(const Pieces& holes, const Pieces& pieces);

/// A stretch of the device's copy that is moved in one transfer, gaps and all.
struct Run {
  std::size_t begin;
  std::size_t end;
};

/// The pieces to move, held by reference, and the runs that cover them.
struct Selection {
  explicit Selection(const Pieces& selected);
  explicit Selection(const Placement& all) : pieces(all.blocks()), runs{{0, all.bytes()}} {}

  const Pieces& pieces;
  std::vector<Run> runs;
};

/// Whether the run's gaps hold any of the graph's data.
bool has_other_data(const Topology& topology, const Pieces& pieces, Run run);

}  // namespace ferry::mirror
