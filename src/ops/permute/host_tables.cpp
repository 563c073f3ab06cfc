#include "ops/permute/host_tables.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/streaming.hpp"
#include "ops/permute/model.hpp"

namespace ferry::ops {
namespace {

using Numbers = std::vector<std::size_t>;

/// Returns the offset of each index that `digits` can represent, within `size`.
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

/// An odd number of lines keeps a column from crowding into a few of the cache's sets.
std::size_t pitch_for(std::size_t run_bytes) {
  return run_bytes < cache_line ? run_bytes : (divide_up(run_bytes, cache_line) | 1) * cache_line;
}

RunTable list_runs(const Digits& digits, const Runs& runs, const Layout& layout,
                   const Numbers& size) {
  return {offsets_of<std::size_t>(digits, size, layout.strides),
          size[runs.cut] * layout.strides[runs.cut], pitch_for(runs.bytes)};
}

/// `strides` hold within a run, and `digits` number the runs.
Numbers stage_strides(Numbers strides, const Digits& digits, std::size_t pitch,
                      const Numbers& size) {
  for (const Digit& digit : digits)
    strides[digit.axis] = std::exchange(pitch, pitch * size[digit.axis]);
  return strides;
}

/// Whether the turn would be slow on the input itself, or could not reach all of the tile.
bool needs_stage(const RunTable& runs) {
  // L1 holds only a few lines that have the same offset in a page. A turn reads `in_use` runs at
  // once.
  constexpr std::size_t sets = 64;
  constexpr std::size_t most_in_set = 4;
  constexpr std::size_t in_use = 64;
  std::array<std::size_t, sets> lines{};
  for (std::size_t run = 0; run < std::min(runs.offsets.size(), in_use); ++run) {
    if (++lines[runs.offsets[run] / cache_line % sets] > most_in_set) return true;
  }
  return std::ranges::max(runs.offsets) + runs.bytes > UINT32_MAX;
}

bool is_packed(const Planes::Offsets& lines, std::size_t line_bytes) {
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i] != i * line_bytes) return false;
  }
  return true;
}

StripTables make_strip(const Problem& problem, const Tile& strip, const Numbers& in) {
  const Numbers& size = strip.extents;
  const Digits digits = run_digits(strip, strip.out, problem.out, problem.in);
  StripTables tables{
      .starts = {}, .planes = {}, .out = list_runs(digits, strip.out, problem.out, size)};

  const auto turned = [&](std::size_t bytes) {
    return bytes / problem.out.word_bytes() * problem.in.word_bytes();
  };
  Numbers out = problem.out.strides;
  std::ranges::transform(out, out.begin(), turned);
  tables.turned_pitch = pitch_for(turned(strip.out.bytes));
  out = stage_strides(out, digits, tables.turned_pitch, size);

  const Roles roles = assign_roles(problem, strip);
  Planes& planes = tables.planes;
  planes.element_bytes = problem.in.word_bytes() * (problem.moves_rows() ? size[0] : 1);
  planes.in_starts = offsets_of<std::uint32_t>(roles.starts, size, in);
  planes.out_starts = offsets_of<std::uint32_t>(roles.starts, size, out);
  planes.rows = offsets_of<std::uint32_t>(roles.rows, size, in);
  planes.columns = offsets_of<std::uint32_t>(roles.columns, size, out);
  planes.are_rows_packed = is_packed(planes.rows, planes.columns.size() * planes.element_bytes);
  planes.are_columns_packed = is_packed(planes.columns, planes.rows.size() * planes.element_bytes);
  return tables;
}

}  // namespace

TileTables make_tables(const Problem& problem, const Tile& tile, const Numbers& size) {
  const Digits in_digits = run_digits(tile, tile.in, problem.in, problem.out);
  TileTables tables{list_runs(in_digits, tile.in, problem.in, size), {}};
  tables.is_staged = needs_stage(tables.in);
  const Numbers in = !tables.is_staged
                         ? problem.in.strides
                         : stage_strides(problem.in.strides, in_digits, tables.in.pitch, size);

  // A strip has the first few digits of a run's number whole, and cuts the next.
  Tile strip = tile;
  strip.extents = size;
  Digits outer = run_digits(tile, tile.out, problem.out, problem.in);
  std::size_t runs = runs_in_strip(problem, tile);
  while (!outer.empty() && size[outer.front().axis] <= runs) {
    runs = divide_up(runs, size[outer.front().axis]);
    outer.erase(outer.begin());
  }
  if (outer.empty()) {
    tables.strips.push_back(make_strip(problem, strip, in));
    tables.strips.back().starts = {{0, 0}};
    return tables;
  }

  const std::size_t cut = outer.front().axis;
  outer.erase(outer.begin());
  for (const Digit& digit : outer) strip.extents[digit.axis] = 1;
  if (problem.in.strides[cut] < problem.in.strides[strip.in.cut]) strip.in.cut = cut;
  const auto from = offsets_of<std::size_t>(outer, size, in);
  const auto to = offsets_of<std::size_t>(outer, size, problem.out.strides);
  const auto add_strips = [&](std::size_t begin, std::size_t end, std::size_t extent) {
    strip.extents[cut] = extent;
    auto& starts = tables.strips.emplace_back(make_strip(problem, strip, in)).starts;
    for (std::size_t i = 0; i < from.size(); ++i) {
      for (std::size_t at = begin; at < end; at += extent)
        starts.push_back({from[i] + at * in[cut], to[i] + at * problem.out.strides[cut]});
    }
  };
  // The last strip is wider than the others, since a narrower one would not fill the vectors.
  const std::size_t last = size[cut] % runs == 0 ? size[cut] : (size[cut] / runs - 1) * runs;
  if (last != 0) add_strips(0, last, runs);
  if (last != size[cut]) add_strips(last, size[cut], size[cut] - last);
  return tables;
}

}  // namespace ferry::ops
