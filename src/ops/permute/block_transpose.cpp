#include "ops/permute/block_transpose.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "core/arithmetic.hpp"

namespace ferry::ops {
namespace {

constexpr std::size_t warp_size = 32;
constexpr std::size_t banks = 32;
constexpr std::size_t bank_bytes = 4;

using Indices = std::vector<std::size_t>;

/// A tile, with its extent along the packed axis counted in packs.
struct PackedTile {
  Packing packing;
  Indices extents;
  /// By axis, the least step that leaves a pack aligned, and its words on the same inner indices.
  Indices periods;
};

PackedTile pack_tile(const Problem& problem, const Tile& tile, std::size_t words,
                     std::size_t axis) {
  const std::size_t word = problem.in.word_bytes();
  const std::size_t pack = words * word;
  PackedTile packed{{words, axis, problem.in.strides[axis] / word}, tile.extents, {}};
  std::size_t starts = tile.in.alignment | pack;
  for (std::size_t other = 0; other < problem.rank(); ++other) {
    const std::size_t stride = problem.in.strides[other];
    packed.periods.push_back(pack / alignment_of(stride | pack));
    if (other < axis) packed.extents[other] = 1;
    if (other > axis) starts |= stride;
  }
  packed.packing.alignment = alignment_of(starts);
  const std::size_t most_skew = pack - packed.packing.alignment;
  packed.extents[axis] = divide_up(tile.extents[axis] * problem.in.strides[axis] + most_skew, pack);
  packed.periods[axis] = std::lcm(packed.packing.slice, words) / words;
  return packed;
}

/// Up to `lead` lanes go along `first`'s innermost axes, and the others follow `second`. So a warp
/// covers a patch that has few runs in either stage.
Digits lane_order(const Indices& extents, const Layout& first, const Layout& second,
                  std::size_t lead) {
  Digits digits;
  Indices covered(extents.size(), 1);
  for (const std::size_t axis : first.order) {
    covered[axis] = std::min(extents[axis], lead / count(digits));
    if (covered[axis] > 1) digits.push_back({axis, covered[axis]});
    if (covered[axis] < extents[axis]) break;
  }
  for (const std::size_t axis : second.order) {
    const std::size_t rest = divide_up(extents[axis], covered[axis]);
    if (rest > 1) digits.push_back({axis, rest, covered[axis]});
  }
  return digits;
}

/// Estimates the time that `lanes` take, in lanes. A last round with few lanes leaves shared memory
/// free for other blocks, but this block still has to wait for it.
std::size_t busy_lanes(std::size_t lanes, std::size_t threads) {
  return (round_up(lanes, warp_size) + round_up(lanes, threads)) / 2;
}

/// Turns the last digits into unrolled steps, which need no index arithmetic.
BlockTranspose split_into_steps(const PackedTile& tile, Digits lanes, std::size_t threads) {
  constexpr std::size_t max_steps = 32;  // Each has a bit in a mask.
  Digits steps;
  for (auto place = lanes.rbegin(); place != lanes.rend(); ++place) {
    Digit& digit = *place;
    if (std::ranges::count(steps, digit.axis, &Digit::axis) != 0) continue;
    const std::size_t period = tile.periods[digit.axis];
    const auto kept = [&](std::size_t taken) {
      const std::size_t unit = period / std::gcd(period, digit.step);
      return taken == 1 ? digit.extent : round_up(divide_up(digit.extent, taken), unit);
    };
    // Finding a lane's place costs about as much as four steps.
    const auto cost = [&](std::size_t taken) {
      return busy_lanes(count(lanes) / digit.extent * kept(taken), threads) *
             (taken * count(steps) + 4);
    };
    const std::size_t most = std::min(digit.extent, max_steps / count(steps));
    std::size_t best = 1;
    for (std::size_t taken = 2; taken <= most; ++taken) {
      if (cost(taken) < cost(best)) best = taken;
    }
    if (best == 1) continue;
    digit.extent = kept(best);
    steps.push_back({digit.axis, best, digit.extent * digit.step});
  }
  std::erase_if(lanes, [](const Digit& digit) { return digit.extent == 1; });
  return {{}, {}, tile.packing, std::move(lanes), std::move(steps)};
}

/// A few of a transpose's accesses, each as the indices of its lanes' words.
class Samples {
 public:
  Samples(const Problem& problem, const Tile& tile, const BlockTranspose& transpose,
          std::size_t threads)
      : rank_(tile.extents.size()) {
    const auto [words, packed_axis, slice, alignment] = transpose.packing;
    const std::size_t lanes = count(transpose.lanes);
    const std::size_t warps = divide_up(lanes, warp_size);
    accesses_ = divide_up(busy_lanes(lanes, threads) * count(transpose.steps), warp_size);
    for (std::size_t sample = 0; sample < samples; ++sample) {
      const std::size_t first = (sample * warps / samples + sample) % warps * warp_size;
      for (std::size_t lane = first; lane < first + warp_size; ++lane) {
        const std::span at =
            std::span(indices_).subspan((sample * warp_size + lane - first) * rank_, rank_);
        add_digits(at, std::min(lane, lanes - 1), transpose.lanes);
        add_digits(at, sample, transpose.steps);
        // A pack starts at an aligned address, so its run's skew moves it back.
        const std::size_t packs = std::exchange(at[packed_axis], 0);
        const std::size_t start =
            std::inner_product(at.begin(), at.end(), problem.in.strides.begin(), 0UL);
        const std::size_t skew = (start + sample / 2 * alignment) / problem.in.word_bytes() % words;
        at[packed_axis] = std::max(packs * words + (sample + skew) % words, skew) - skew;
        for (std::size_t axis = 0; axis < packed_axis; ++axis) {
          at[axis] = at[packed_axis] % tile.extents[axis];
          at[packed_axis] /= tile.extents[axis];
        }
      }
    }
  }

  /// Cycles that shared memory takes if each access goes to this stage once.
  double cycles_at(const Stage& stage, std::size_t word_bytes) const {
    const std::size_t unit = std::max(word_bytes, bank_bytes);
    const std::size_t together = banks * bank_bytes / unit;  // Lanes that are served at once.
    std::size_t cycles = 0;
    for (std::size_t first = 0; first < samples * warp_size; first += together) {
      std::array<std::size_t, warp_size> units{};
      std::array<std::size_t, banks> load{};
      for (std::size_t i = 0; i < together; ++i) {
        const std::size_t* const at = &indices_[(first + i) * rank_];
        units[i] = std::inner_product(at, at + rank_, stage.strides.begin(), 0UL) / unit;
        if (std::count(units.data(), &units[i], units[i]) == 0) ++load[units[i] % together];
      }
      cycles += std::ranges::max(load);
    }
    return static_cast<double>(cycles * accesses_) / samples;
  }

 private:
  static constexpr std::size_t samples = 8;

  static void add_digits(std::span<std::size_t> at, std::size_t number, const Digits& digits) {
    for (const Digit& digit : digits) {
      at[digit.axis] += number % digit.extent * digit.step;
      number /= digit.extent;
    }
  }

  std::size_t rank_;
  std::size_t accesses_;
  Indices indices_ = Indices(samples * warp_size * rank_);
};

/// One array's side of a tile.
struct Side {
  const Layout& layout;
  Digits rows;
  std::size_t run_bytes;  ///< A run's size, including the room that it needs after it.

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

/// Pads one axis after another to reduce bank conflicts, for a stage that gets each access `times`
/// times. Stores the result in `best`, and returns its cost in cycles.
double pad(Stage& best, const Side& side, const Samples& samples, std::size_t times) {
  constexpr double cycles_per_byte = 1.0 / 32;  // The price of space that other blocks could use.
  double least = std::numeric_limits<double>::infinity();
  std::vector<std::size_t> padding(side.rows.size());
  const auto improves = [&](const std::vector<std::size_t>& tried) {
    Stage stage = side.stage(tried);
    const double cost =
        samples.cycles_at(stage, side.layout.word_bytes()) * static_cast<double>(times) +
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

std::vector<PackedTile> possible_packings(const Problem& problem, const Tile& tile) {
  std::vector<PackedTile> packings;
  if (problem.in.word_bytes() == 1) {
    for (std::size_t axis = 0; axis <= tile.in.cut; ++axis) {
      // Packs would be mostly empty along a short axis.
      const bool is_long = tile.extents[axis] * problem.in.strides[axis] >= 8 * bank_bytes;
      if (is_long || axis == tile.in.cut)
        packings.push_back(pack_tile(problem, tile, bank_bytes, axis));
    }
  }
  packings.push_back(pack_tile(problem, tile, 1, 0));
  return packings;
}

/// What the arithmetic that finds each lane's words is worth, in cycles of shared memory.
double finding_cycles(const BlockTranspose& transpose) {
  const auto [words, axis, slice, alignment] = transpose.packing;
  const std::size_t each = transpose.lanes.size() + (words == 1 ? 0 : words * (axis + 2));
  return static_cast<double>(divide_up(count(transpose.lanes), warp_size) * each);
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
  for (const PackedTile& packed : possible_packings(problem, tile)) {
    for (std::size_t lead = 1; lead < warp_size; lead *= 2) {
      for (const Digits& order : {lane_order(packed.extents, problem.in, problem.out, lead),
                                  lane_order(packed.extents, problem.out, problem.in, lead)}) {
        BlockTranspose transpose = split_into_steps(packed, order, threads);
        const Samples samples(problem, tile, transpose, threads);
        const double cost = pad(transpose.in, in, samples, 1) +
                            pad(transpose.out, out, samples, packed.packing.words) +
                            finding_cycles(transpose);
        if (cost >= least) continue;
        least = cost;
        best = std::move(transpose);
      }
    }
  }
  return best;
}

}  // namespace ferry::ops
