#pragma once

#include <cstddef>
#include <vector>

#include "ops/permute/problem.hpp"

namespace ferry::ops {

/// One digit of a mixed-radix number. It counts up to `extent`, and each count advances `step`
/// indices along `axis`.
struct Digit {
  std::size_t axis;
  std::size_t extent;
  std::size_t step = 1;
};
/// Least significant first.
using Digits = std::vector<Digit>;

/// Returns how many numbers the digits can represent, which is the product of their extents.
std::size_t count(const Digits& digits);

/// A tile as one array holds it: contiguous runs, all of one length.
struct Runs {
  std::size_t cut;    ///< The outermost axis of a run, which holds all inner axes whole.
  std::size_t bytes;  ///< The size of one run.
  std::size_t count;
  std::size_t alignment;  ///< Divides the address of every run, in every tile.
};

/// A box of indices that is moved as a whole. Only the two axes on which its runs are cut are
/// neither whole nor one index thick, so only there can a tile at the edge be smaller.
struct Tile {
  std::vector<std::size_t> extents;  ///< By axis.
  /// The next tile along the output's cut axis starts this many indices before this one ends. That
  /// lets the two tiles meet at a sector boundary in every run.
  std::size_t overlap = 0;
  Runs in{};
  Runs out{};

  std::size_t step(std::size_t axis) const {
    return extents[axis] - (axis == out.cut ? overlap : 0);
  }
  std::size_t words() const;
};

/// Tiles of up to `max_words`, with runs of all lengths on both sides. There is at least one.
/// Where runs would meet inside a sector, a tile comes both with an overlap and without.
std::vector<Tile> possible_tiles(const Problem& problem, std::size_t max_words, std::size_t sector);

std::size_t tiles_along(const Problem& problem, const Tile& tile, std::size_t axis);
std::size_t last_extent(const Problem& problem, const Tile& tile, std::size_t axis);
std::size_t tile_count(const Problem& problem, const Tile& tile);

/// The axes along which a tile's runs in `layout` follow one another, in the order of `other`.
Digits run_digits(const Tile& tile, const Runs& runs, const Layout& layout, const Layout& other);

/// Numbers the tiles so that those which share sectors and pages are moved at about the same time.
/// Consecutive ones are neighbours in `first`. Steps count tiles. Some numbers may lie past the
/// last tile of an axis. `cache_bytes` is the size of the device's largest cache.
Digits tile_order(const Problem& problem, const Tile& tile, const Layout& first,
                  const Layout& second, std::size_t cache_bytes);

}  // namespace ferry::ops
