#include "ops/permute/host_tables.hpp"

#include <utility>

#include "core/streaming.hpp"

namespace ferry::ops {
namespace {

using Numbers = std::vector<std::size_t>;

/// The offset of each number that `digits` can write, within `size`.
template <class Offset>
std::vector<Offset> offsets_of(const Digits& digits, const Numbers& size, const Numbers& strides) {
  std::vector<Offset> offsets{0};
  for (const Digit& digit : digits) {
    const std::size_t inner = offsets.size();
    for (std::size_t i = inner; i < inner * size[digit.axis]; ++i) {
      offsets.push_back(static_cast<Offset>(offsets[i - inner] + strides[digit.axis]));
    }
  }
  return offsets;
}

/// A tile's axes, by their part in its Planes.
struct Roles {
  Digits columns;
  Digits rows;
  Digits starts;
};

/// Columns take the input's inner axes and rows the output's, and the shorter side chooses first.
Roles assign_roles(const Problem& problem, const Tile& tile) {
  const std::size_t in_element = problem.moves_rows() ? 1 : 0;
  std::vector<bool> is_taken(problem.rank());
  is_taken[0] = problem.moves_rows();
  const auto extend = [&](Digits& side, const Layout& layout, const Runs& runs) {
    if (in_element + side.size() == problem.rank()) return false;
    const std::size_t axis = layout.order[in_element + side.size()];
    if (is_taken[axis] || layout.strides[axis] > layout.strides[runs.cut]) return false;
    is_taken[axis] = true;
    side.push_back({axis, tile.extents[axis]});
    return true;
  };
  Roles roles;
  const auto widen = [&] { return extend(roles.columns, problem.in, tile.in); };
  const auto deepen = [&] { return extend(roles.rows, problem.out, tile.out); };
  while (count(roles.columns) <= count(roles.rows) ? widen() || deepen() : deepen() || widen()) {
  }
  for (const std::size_t axis : problem.in.order) {
    if (!is_taken[axis]) roles.starts.push_back({axis, tile.extents[axis]});
  }
  return roles;
}

/// Fills `table`, and returns the stage's strides.
Numbers stage_runs(RunTable& table, const Digits& digits, const Runs& runs, const Layout& layout,
                   const Numbers& size) {
  table.offsets = offsets_of<std::size_t>(digits, size, layout.strides);
  table.bytes = size[runs.cut] * layout.strides[runs.cut];
  // An odd number of lines keeps a column from crowding into a few of the cache's sets.
  table.pitch =
      runs.bytes < cache_line ? runs.bytes : (divide_up(runs.bytes, cache_line) | 1) * cache_line;

  Numbers strides = layout.strides;
  std::size_t stride = table.pitch;
  for (const Digit& digit : digits)
    strides[digit.axis] = std::exchange(stride, stride * size[digit.axis]);
  return strides;
}

bool is_packed(const Planes::Offsets& lines, std::size_t line_bytes) {
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i] != i * line_bytes) return false;
  }
  return true;
}

}  // namespace

TileTables make_tables(const Problem& problem, const Tile& tile, const Numbers& size) {
  TileTables tables;
  const Numbers in = stage_runs(tables.in, run_digits(tile, tile.in, problem.in, problem.out),
                                tile.in, problem.in, size);
  const Numbers out = stage_runs(tables.out, run_digits(tile, tile.out, problem.out, problem.in),
                                 tile.out, problem.out, size);
  const Roles roles = assign_roles(problem, tile);
  Planes& planes = tables.planes;
  planes.element_bytes = problem.word_bytes * (problem.moves_rows() ? size[0] : 1);
  planes.in_starts = offsets_of<std::uint32_t>(roles.starts, size, in);
  planes.out_starts = offsets_of<std::uint32_t>(roles.starts, size, out);
  planes.rows = offsets_of<std::uint32_t>(roles.rows, size, in);
  planes.columns = offsets_of<std::uint32_t>(roles.columns, size, out);
  planes.are_rows_packed = is_packed(planes.rows, planes.columns.size() * planes.element_bytes);
  planes.are_columns_packed = is_packed(planes.columns, planes.rows.size() * planes.element_bytes);
  return tables;
}

}  // namespace ferry::ops
