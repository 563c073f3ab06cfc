#pragma once

#include "mirror/topology.hpp"

// Which bytes of a graph a push or a pull moves.
namespace ferry::mirror {

/// The part and all that it reaches.
Pieces select(const Topology& topology, const detail::Part& part);

/// The links that moving `pieces`, as selected for `part`, depends on: their own, and those of any
/// object of up to `object_bytes` that holds the part, which may be their count.
Watched links_near(const Topology& topology, const detail::Part& part, const Pieces& pieces,
                   std::size_t object_bytes);

/// Throws a Refusal if a pointer in the part leads out of it, to values that have not come back.
void require_closed(const Pieces& part, const Wiring& wiring);

/// What only pointers to const lead to. What nothing leads to is as it was `before`.
Pieces select_read_only(const Wiring& wiring, const Pieces& before);

Pieces subtract(const Pieces& pieces, const Pieces& holes);
/// Those of the holes that touch one of the pieces.
Pieces touching(const Pieces& holes, const Pieces& pieces);

/// A stretch of the device's copy that is moved in one transfer, gaps and all.
struct Run {
  std::size_t begin;
  std::size_t end;
};

/// Pieces, which it only refers to, and the runs that cover them.
struct Selection {
  explicit Selection(const Pieces& selected);
  explicit Selection(const Placement& all) : pieces(all.blocks()), runs{{0, all.bytes()}} {}

  const Pieces& pieces;
  std::vector<Run> runs;
};

/// Whether the run's gaps hold any of the graph's data.
bool has_other_data(const Topology& topology, const Pieces& pieces, Run run);

}  // namespace ferry::mirror
