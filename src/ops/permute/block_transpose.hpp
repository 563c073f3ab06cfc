#pragma once

#include <cstddef>
#include <vector>

#include "ops/permute/tiling.hpp"

namespace ferry::ops {

/// A copy of a tile in shared memory. Its strides equal its array's modulo a chunk, so aligned
/// chunks of the one are aligned chunks of the other, however odd the shape.
struct Stage {
  std::vector<std::size_t> strides;  ///< In bytes, by axis.
  std::size_t bytes = 0;
};

/// How a block moves a tile's words from the input's order to the output's.
struct BlockTranspose {
  Stage in;
  Stage out;
  Digits lanes;  ///< Dealt out to threads.
  Digits steps;  ///< Taken by each lane, unrolled. No two have the same axis.

  std::size_t shared_bytes() const { return in.bytes + out.bytes; }
};

/// With no padding against bank conflicts.
std::size_t least_shared_bytes(const Problem& problem, const Tile& tile);

/// Orders the lanes and pads the stages so that warps meet few bank conflicts.
BlockTranspose plan_block_transpose(const Problem& problem, const Tile& tile, std::size_t threads);

}  // namespace ferry::ops
