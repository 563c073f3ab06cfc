#pragma once

#include "ops/permute/host_planes.hpp"
#include "ops/permute/tiling.hpp"

namespace ferry::ops {

/// One array's runs in a tile.
struct RunTable {
  std::vector<std::size_t> offsets;  ///< In the array, from the tile's start.
  std::size_t bytes = 0;
  std::size_t pitch = 0;  ///< In the stage.
};

/// Every offset within a tile, worked out once so that no loop has to divide.
struct TileTables {
  RunTable in;
  RunTable out;
  Planes planes;
};

/// `size` is the tile's extents, or less at the array's edge.
TileTables make_tables(const Problem& problem, const Tile& tile,
                       const std::vector<std::size_t>& size);

}  // namespace ferry::ops
