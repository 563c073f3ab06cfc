#pragma once

#include "ops/permute/host_planes.hpp"
#include "ops/permute/tiling.hpp"

// Every offset within a tile, worked out once so that no loop has to divide.
namespace ferry::ops {

/// One array's runs in a tile or a strip.
struct RunTable {
  std::vector<std::size_t> offsets;  ///< Each run's offset in the array, from the first run.
  std::size_t bytes = 0;
  std::size_t pitch = 0;  ///< The distance between runs in the stage.
};

/// A few of the output's runs, which are turned in L1 and then stored.
struct StripTables {
  struct Start {
    std::size_t in;
    std::size_t out;
  };

  std::vector<Start> starts;  ///< Where each strip that has this shape starts.
  Planes planes;
  /// The pitch of the transposed runs, whose words are not yet converted to the output's type.
  std::size_t turned_pitch = 0;
  RunTable out;
};

struct TileTables {
  RunTable in;
  std::vector<StripTables> strips;
  bool is_staged = false;  ///< If false, the strips read directly from the input.
};

/// `size` is the tile's extents, or less at the array's edge.
TileTables make_tables(const Problem& problem, const Tile& tile,
                       const std::vector<std::size_t>& size);

}  // namespace ferry::ops
