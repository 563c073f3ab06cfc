#include "ops/permute/block_transpose.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "core/arithmetic.hpp"

namespace ferry::ops {
namespace {

constexpr std::size_t warp_size = 32;
constexpr std::size_t banks = 32;
constexpr std::size_t bank_bytes = 4;

/// Up to `lead` lanes go along `first`'s innermost axes, and the others follow `second`. So a warp
/// covers a patch that has few runs in either stage.
Digits lane_order(const Tile& tile, const Layout& first, const Layout& second, std::size_t lead) {
  Digits digits;
  std::vector<std::size_t> covered(tile.extents.size(), 1);
  for (const std::size_t axis : first.order) {
    covered[axis] = std::min(tile.extents[axis], lead / count(digits));
    if (covered[axis] > 1) digits.push_back({axis, covered[axis]});
    if (covered[axis] < tile.extents[axis]) break;
  }
  for (const std::size_t axis : second.order) {
    const std::size_t rest = divide_up(tile.extents[axis], covered[axis]);
    if (rest > 1) digits.push_back({axis, rest, covered[axis]});
  }
  return digits;
}

/// Makes steps of the last digits. Those cost no arithmetic, but every thread needs a lane.
BlockTranspose split_into_steps(Digits lanes, std::size_t threads) {
  constexpr std::size_t max_steps = 32;  // Each has a bit in a mask.
  Digits steps;
  while (!lanes.empty() && std::ranges::count(steps, lanes.back().axis, &Digit::axis) == 0) {
    Digit& last = lanes.back();
    const std::size_t most = std::min(max_steps / count(steps), count(lanes) / threads);
    if (last.extent <= most) {
      steps.push_back(last);
      lanes.pop_back();
      continue;
    }
    // Finding a lane's place costs about as much as four steps.
    const auto cost = [&](std::size_t taken) {
      return divide_up(last.extent, taken) * (taken * count(steps) + 4);
    };
    std::size_t best = 1;
    for (std::size_t taken = 2; taken <= most; ++taken) {
      if (cost(taken) < cost(best)) best = taken;
    }
    if (best > 1) {
      last.extent = divide_up(last.extent, best);
      steps.push_back({last.axis, best, last.extent * last.step});
    }
    break;
  }
  return {{}, {}, std::move(lanes), std::move(steps)};
}

std::size_t offset_of(std::size_t index, const Digits& digits, const Stage& stage) {
  std::size_t offset = 0;
  for (const Digit& digit : digits) {
    offset += index % digit.extent * digit.step * stage.strides[digit.axis];
    index /= digit.extent;
  }
  return offset;
}

/// Cycles that shared memory takes over the transpose's accesses to one stage, from a sample of
/// them.
double cycles_at(const Stage& stage, const BlockTranspose& transpose, std::size_t word_bytes) {
  constexpr std::size_t samples = 8;
  const std::size_t unit = std::max(word_bytes, bank_bytes);
  const std::size_t together = banks * bank_bytes / unit;  // Lanes that are served at once.
  const std::size_t lanes = count(transpose.lanes);
  const std::size_t groups = divide_up(lanes, together);
  std::size_t cycles = 0;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const std::size_t first = (sample * groups / samples + sample) % groups * together;
    const std::size_t start = offset_of(sample, transpose.steps, stage);
    std::array<std::size_t, warp_size> units{};
    std::array<std::size_t, banks> load{};
    for (std::size_t i = 0; i < std::min(together, lanes - first); ++i) {
      units[i] = (start + offset_of(first + i, transpose.lanes, stage)) / unit;
      if (std::count(units.data(), &units[i], units[i]) == 0) ++load[units[i] % together];
    }
    cycles += std::ranges::max(load);
  }
  return static_cast<double>(cycles * groups * count(transpose.steps)) / samples;
}

/// One array's side of a tile.
struct Side {
  const Layout& layout;
  Digits rows;
  std::size_t run_bytes;  ///< With the room that a run needs after it.

  Stage stage(const std::vector<std::size_t>& padding) const {
    Stage stage{layout.strides, run_bytes};
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::size_t& stride = stage.strides[rows[i].axis];
      stride = stage.bytes + (stride - stage.bytes) % chunk_bytes + padding[i] * chunk_bytes;
      stage.bytes += (rows[i].extent - 1) * stride;
    }
    stage.bytes = round_up(stage.bytes, chunk_bytes) + chunk_bytes;  // The first run may be skewed.
    return stage;
  }
};

Side in_side(const Problem& problem, const Tile& tile) {
  // The chunks that cover one run must not reach those of the next.
  const std::size_t spill = chunk_bytes - alignment_of(tile.in.alignment | chunk_bytes);
  return {problem.in, run_digits(tile, tile.in, problem.in, problem.out), tile.in.bytes + spill};
}

Side out_side(const Problem& problem, const Tile& tile) {
  return {problem.out, run_digits(tile, tile.out, problem.out, problem.in), tile.out.bytes};
}

/// Pads one axis after another. Returns the cost, in cycles.
double pad(Stage& best, const Side& side, const BlockTranspose& transpose, std::size_t word_bytes) {
  constexpr double cycles_per_byte = 1.0 / 32;  // What room is worth, which other blocks could use.
  double least = std::numeric_limits<double>::infinity();
  std::vector<std::size_t> padding(side.rows.size());
  const auto improves = [&](const std::vector<std::size_t>& tried) {
    Stage stage = side.stage(tried);
    const double cost = cycles_at(stage, transpose, word_bytes) +
                        static_cast<double>(stage.bytes) * cycles_per_byte;
    if (cost >= least) return false;
    least = cost;
    best = std::move(stage);
    return true;
  };
  improves(padding);
  for (std::size_t row = 0; row < std::min<std::size_t>(padding.size(), 3); ++row) {
    for (std::vector tried = padding; ++tried[row] < banks * bank_bytes / chunk_bytes;) {
      if (improves(tried)) padding = tried;
    }
  }
  return least;
}

}  // namespace

std::size_t least_shared_bytes(const Problem& problem, const Tile& tile) {
  const std::vector<std::size_t> none(problem.rank());
  return in_side(problem, tile).stage(none).bytes + out_side(problem, tile).stage(none).bytes;
}

BlockTranspose plan_block_transpose(const Problem& problem, const Tile& tile, std::size_t threads) {
  const Side in = in_side(problem, tile);
  const Side out = out_side(problem, tile);
  BlockTranspose best;
  double least = std::numeric_limits<double>::infinity();
  for (std::size_t lead = 1; lead < warp_size; lead *= 2) {
    for (const Digits& order : {lane_order(tile, problem.in, problem.out, lead),
                                lane_order(tile, problem.out, problem.in, lead)}) {
      BlockTranspose transpose = split_into_steps(order, threads);
      const std::size_t finding =
          divide_up(count(transpose.lanes), warp_size) * transpose.lanes.size();
      const double cost = pad(transpose.in, in, transpose, problem.word_bytes) +
                          pad(transpose.out, out, transpose, problem.word_bytes) +
                          static_cast<double>(finding);
      if (cost >= least) continue;
      least = cost;
      best = std::move(transpose);
    }
  }
  return best;
}

}  // namespace ferry::ops
