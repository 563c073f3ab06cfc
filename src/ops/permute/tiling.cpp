#include "ops/permute/tiling.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

#include "core/arithmetic.hpp"

namespace ferry::ops {
namespace {

using Extents = std::vector<std::size_t>;

std::size_t find_cut(const Problem& problem, const Extents& extents, const Layout& layout) {
  return *std::find_if(layout.order.begin(), layout.order.end() - 1,
                       [&](std::size_t axis) { return extents[axis] < problem.extents[axis]; });
}

void measure(Runs& runs, const Problem& problem, const Tile& tile, const Layout& layout) {
  const std::size_t stride = layout.strides[runs.cut];
  runs.bytes = tile.extents[runs.cut] * stride;
  runs.count = 1;
  std::size_t starts = layout.alignment;
  if (tile.extents[runs.cut] < problem.extents[runs.cut]) starts |= tile.step(runs.cut) * stride;
  for (std::size_t axis = 0; axis < problem.rank(); ++axis) {
    if (layout.strides[axis] <= stride) continue;
    runs.count *= tile.extents[axis];
    starts |= layout.strides[axis];
  }
  runs.alignment = alignment_of(starts);
}

Tile make_tile(const Problem& problem, Extents extents, std::size_t overlap = 0) {
  Tile tile{std::move(extents), overlap};
  tile.in.cut = find_cut(problem, tile.extents, problem.in);
  tile.out.cut = find_cut(problem, tile.extents, problem.out);
  measure(tile.in, problem, tile, problem.in);
  measure(tile.out, problem, tile, problem.out);
  return tile;
}

/// Lists the candidate boxes that form a single contiguous run in `layout`.
std::set<Extents> possible_runs(const Problem& problem, const Layout& layout, std::size_t max_words,
                                std::size_t sector) {
  const std::size_t max_bytes = max_words * layout.word_bytes();
  std::set<Extents> runs;
  Extents box(problem.rank(), 1);
  for (const std::size_t axis : layout.order) {
    const std::size_t extent = problem.extents[axis];
    const std::size_t stride = layout.strides[axis];
    const auto add = [&](std::size_t length) {
      box[axis] = std::min(length, extent);
      if (box[axis] * stride <= max_bytes) runs.insert(box);
    };
    // Try the lengths 1, 2, 3, 4, 6, 8, 12 and so on. Each is added as it is, evened out over the
    // axis, and rounded up to whole sectors.
    for (std::size_t length = 1; length * stride <= max_bytes && length < 2 * extent;
         length += std::max<std::size_t>(1, std::bit_floor(length) / 2)) {
      const std::size_t even = divide_up(extent, divide_up(extent, length));
      add(length);
      add(even);
      add(round_up(even, sector / alignment_of(stride | sector)));
    }
    box[axis] = extent;
  }
  return runs;
}

}  // namespace

std::size_t count(const Digits& digits) {
  std::size_t product = 1;
  for (const Digit& digit : digits) product *= digit.extent;
  return product;
}

std::size_t Tile::words() const {
  return std::accumulate(extents.begin(), extents.end(), std::size_t{1}, std::multiplies());
}

std::vector<Tile> possible_tiles(const Problem& problem, std::size_t max_words,
                                 std::size_t sector) {
  const std::set<Extents> out_runs = possible_runs(problem, problem.out, max_words, sector);
  std::set<Extents> boxes;
  Extents box(problem.rank());
  for (const Extents& in_run : possible_runs(problem, problem.in, max_words, sector)) {
    for (const Extents& out_run : out_runs) {
      std::size_t words = 1;
      for (std::size_t axis = 0; axis < box.size(); ++axis) {
        words *= box[axis] = std::max(in_run[axis], out_run[axis]);
      }
      if (words <= max_words) boxes.insert(box);
    }
  }

  std::vector<Tile> tiles;
  for (Extents extents : boxes) {
    const Runs out = tiles.emplace_back(make_tile(problem, extents)).out;
    if (out.alignment >= sector) continue;
    const std::size_t overlap = divide_up(sector - out.alignment, problem.out.strides[out.cut]);
    extents[out.cut] += overlap;
    if (extents[out.cut] >= problem.extents[out.cut]) continue;
    Tile longer = make_tile(problem, std::move(extents), overlap);
    if (longer.words() <= max_words) tiles.push_back(std::move(longer));
  }
  return tiles;
}

std::size_t tiles_along(const Problem& problem, const Tile& tile, std::size_t axis) {
  return 1 + divide_up(problem.extents[axis] - tile.extents[axis], tile.step(axis));
}

std::size_t last_extent(const Problem& problem, const Tile& tile, std::size_t axis) {
  return problem.extents[axis] - (tiles_along(problem, tile, axis) - 1) * tile.step(axis);
}

std::size_t tile_count(const Problem& problem, const Tile& tile) {
  std::size_t tiles = 1;
  for (const std::size_t axis : problem.in.order) tiles *= tiles_along(problem, tile, axis);
  return tiles;
}

Digits run_digits(const Tile& tile, const Runs& runs, const Layout& layout, const Layout& other) {
  Digits digits;
  for (const std::size_t axis : other.order) {
    if (layout.strides[axis] > layout.strides[runs.cut] && tile.extents[axis] > 1) {
      digits.push_back({axis, tile.extents[axis]});
    }
  }
  return digits;
}

Digits tile_order(const Problem& problem, const Tile& tile, const Layout& first,
                  const Layout& second, std::size_t cache_bytes) {
  // Memory is quick with stretches this long. Whole rows are quicker still, but what a tile has
  // read beside its runs has to be in the cache when its other neighbour needs it.
  constexpr std::size_t stretch_bytes = 8 * kib;
  const std::size_t cached_bytes = cache_bytes / 8;
  constexpr std::size_t bytes_of_a_miss = 256;
  const std::size_t footprint = tile.in.count * std::max(tile.in.bytes, bytes_of_a_miss);

  Digits digits;
  Extents numbered(problem.rank(), 1);
  const auto follow = [&](const Layout& layout, std::size_t bytes) {
    for (const std::size_t axis : layout.order) {
      const std::size_t rest = divide_up(tiles_along(problem, tile, axis), numbered[axis]);
      if (rest == 1) continue;
      const std::size_t covered = numbered[axis] * tile.step(axis) * layout.strides[axis];
      if (covered >= bytes) return;
      const bool is_cached = count(digits) * rest * footprint <= cached_bytes;
      const std::size_t groups =
          is_cached ? 1 : std::max<std::size_t>(1, rest / divide_up(bytes, covered));
      digits.push_back({axis, divide_up(rest, groups), numbered[axis]});
      numbered[axis] *= digits.back().extent;
      if (groups > 1) return;
    }
  };
  follow(first, stretch_bytes);
  follow(second, stretch_bytes);
  follow(first, SIZE_MAX);
  return digits;
}

}  // namespace ferry::ops
