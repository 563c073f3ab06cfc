#pragma once

#include <cstddef>
#include <vector>

#include "ops/permute/tiling.hpp"

namespace ferry::ops {

/// A copy of a tile in shared memory. Its strides equal the array's modulo chunk_bytes, so a chunk
/// that is aligned in the array is also aligned in the stage, whatever the shape.
struct Stage {
  std::vector<std::size_t> strides;  ///< In bytes, by axis.
  std::size_t bytes = 0;
};

/// Shared memory serves 32 accesses a cycle, however narrow they are. So a lane may load four
/// one-byte words as a single pack, and store each separately. Two-byte words gain nothing from
/// this.
struct Packing {
  std::size_t words = 1;
  /// Packs run along the input's axes up to this one, as if those were a single axis.
  std::size_t axis = 0;
  /// The number of words in one index of that axis.
  std::size_t slice = 1;
  /// Divides the address at which each stretch of those axes starts, up to the size of a pack.
  std::size_t alignment = 1;
};

/// How a block moves a tile's words from the input's order to the output's. A digit of the
/// packing's axis counts packs, from the aligned address at or before the axis's first word.
struct BlockTranspose {
  Stage in;
  Stage out;
  Packing packing;
  Digits lanes;  ///< The digits that are distributed over threads.
  /// The digits that each lane loops over, unrolled. No two have the same axis, and each keeps a
  /// pack aligned.
  Digits steps;

  std::size_t shared_bytes() const { return in.bytes + out.bytes; }
};

/// Returns the shared memory that the tile needs with no padding against bank conflicts.
std::size_t least_shared_bytes(const Problem& problem, const Tile& tile);

/// Orders the lanes and pads the stages so that warps meet few bank conflicts.
BlockTranspose plan_block_transpose(const Problem& problem, const Tile& tile, std::size_t threads);

}  // namespace ferry::ops
