// Specialises tiled_kernel.cu for one problem.
#include "ops/permute/tiled_kernel.hpp"

#include <fmt/format.h>

#include <ferry/program.hpp>
#include <map>

#include "core/arithmetic.hpp"
#include "ops/permute/model.hpp"
#include "ops/permute/plan.hpp"

namespace ferry::embedded {
extern const EmbeddedFile tiled_kernel_cu;
}

namespace ferry::ops {
namespace {

using Numbers = std::vector<std::size_t>;

class Defines {
 public:
  void add(std::string_view name, const auto& value) {
    text_ += fmt::format("{}={};", name, value);
  }
  void add_list(std::string_view name, const Numbers& values) {
    add(name, fmt::format("{}", fmt::join(values, ",")));
  }

  /// `from` and `to` are the bytes that one index of each axis adds.
  void add_digits(std::string_view name, const Digits& digits, const Numbers& from,
                  const Numbers& to) {
    std::string list;
    for (const Digit& digit : digits) {
      list += &digit == &digits.back() ? "TOP_DIGIT(" : fmt::format("DIGIT({}u,", digit.extent);
      list += fmt::format("{},{}u,{}ul,{}ul) ", digit.axis, digit.step,
                          digit.step * from[digit.axis], digit.step * to[digit.axis]);
    }
    add(name, list);
  }

  /// A run is moved in chunks, counted from the multiple of `unit` that precedes it.
  void add_runs(const std::string& side, const Runs& runs, const Layout& layout, std::size_t unit) {
    const std::size_t alignment = std::min(runs.alignment, unit);
    add(side + "_CUT", runs.cut);
    add(side + "_CUT_STRIDE", layout.strides[runs.cut]);
    add(side + "_RUNS", runs.count);
    add(side + "_ALIGNMENT", alignment);
    add(side + "_CHUNKS", round_up(runs.bytes + unit - alignment, unit) / chunk_bytes);
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

void add_grid(Defines& defines, const Problem& problem, const Tile& tile, const Digits& order) {
  Numbers counts;
  Numbers last;
  Numbers in_steps;
  Numbers out_steps;
  for (std::size_t axis = 0; axis < problem.rank(); ++axis) {
    counts.push_back(tiles_along(problem, tile, axis));
    last.push_back(last_extent(problem, tile, axis));
    in_steps.push_back(tile.step(axis) * problem.in.strides[axis]);
    out_steps.push_back(tile.step(axis) * problem.out.strides[axis]);
  }
  defines.add_list("TILE_COUNTS", counts);
  defines.add_list("EXTENTS", tile.extents);
  defines.add_list("LAST_EXTENTS", last);
  defines.add_digits("TILE_DIGITS", order, in_steps, out_steps);
  defines.add("SCALED_STEP", tile.step(problem.conversion.axis));
  defines.add("OUT_STEP", out_steps[tile.out.cut]);
}

/// For each axis that has steps, the arguments of STEPS_BELOW after the first.
std::map<std::size_t, std::string> step_masks(const Digits& steps) {
  std::map<std::size_t, std::string> masks;
  std::size_t bits = 1;
  for (const Digit& digit : steps) {
    std::uint64_t repeats = 0;
    for (std::size_t i = 0; i < count(steps); i += bits * digit.extent) repeats |= 1UL << i;
    masks[digit.axis] = fmt::format("{}u,{}u,{}u,{}u", digit.step, digit.extent, bits, repeats);
    bits *= digit.extent;
  }
  return masks;
}

/// The kernel counts words along the packed axes, as an axis of their own after the last.
void add_turn(Defines& defines, const Problem& problem, const Tile& tile,
              const BlockTranspose& transpose) {
  const Packing packing = transpose.packing;
  const std::size_t packed = problem.rank();
  const auto in_words = [&](Digits digits) {
    for (Digit& digit : digits) {
      if (digit.axis == packing.axis) digit = {packed, digit.extent, digit.step * packing.words};
    }
    return digits;
  };
  Numbers from = transpose.in.strides;
  Numbers to = transpose.out.strides;
  from.push_back(problem.in.word_bytes());
  to.push_back(0);

  defines.add("IN_WORD_BYTES", problem.in.word_bytes());
  defines.add("PACK", packing.words);
  defines.add("PACK_ALIGNMENT", packing.alignment);
  defines.add("PACKED_AXIS", packing.axis);
  defines.add("SLICE", packing.slice);
  defines.add("LANES", count(transpose.lanes));
  defines.add_digits("LANE_DIGITS", in_words(transpose.lanes), from, to);
  Digits inner;
  for (std::size_t axis = 0; axis <= packing.axis; ++axis)
    inner.push_back({axis, tile.extents[axis]});
  defines.add_digits("WORD_DIGITS", inner, from, to);

  Digits steps = in_words(transpose.steps);
  std::map<std::size_t, std::string> masks = step_masks(steps);
  masks.try_emplace(packed, "1u,1u,1u,~0u");
  defines.add("PACKED_STEPS", masks.extract(packed).mapped());
  std::string limits;
  for (const auto& [axis, mask] : masks) limits += fmt::format("STEP_LIMIT({},{}) ", axis, mask);
  defines.add("STEP_LIMITS", limits);
  for (Digit& digit : steps) {
    if (digit.axis == packed) digit = {packing.axis, digit.extent, digit.step / packing.slice};
  }
  defines.add("STEPS", count(steps));
  defines.add_digits("STEP_DIGITS", steps, from, to);
}

}  // namespace

std::string tile_defines(const Problem& problem, const BlockWork& work, const Digits& order,
                         std::size_t threads) {
  const auto& [tile, transpose] = work;
  Defines defines;
  defines.add("SCALED_AXIS", problem.conversion.axis);
  defines.add("AXES", problem.rank());
  defines.add("IN_BYTES", fmt::format("{}ul", problem.bytes(problem.in)));
  defines.add("THREADS", threads);
  defines.add("SECTOR", sector_bytes);
  add_grid(defines, problem, tile, order);

  defines.add_runs("IN", tile.in, problem.in, chunk_bytes);
  defines.add_digits("IN_RUN_DIGITS", run_digits(tile, tile.in, problem.in, problem.out),
                     problem.in.strides, transpose.in.strides);
  defines.add("IS_INPUT_RAGGED",
              (problem.in.alignment | problem.bytes(problem.in)) % chunk_bytes != 0);

  defines.add("IN_STAGE_BYTES", transpose.in.bytes);
  add_turn(defines, problem, tile, transpose);

  defines.add_runs("OUT", tile.out, problem.out, sector_bytes);
  defines.add_digits("OUT_RUN_DIGITS", run_digits(tile, tile.out, problem.out, problem.in),
                     transpose.out.strides, problem.out.strides);
  defines.add("HAS_TAILS", (tile.out.alignment | problem.bytes(problem.out)) % chunk_bytes != 0);
  defines.add("OVERLAPS", tile.overlap != 0);
  return conversion_defines(problem.conversion, problem.in.word_bytes()) + defines.text();
}

Plan plan_tiles(DeviceState& device, const Problem& problem, std::size_t runners_up) {
  const DeviceInfo& info = device.info();
  // OpenCL's loads wait in registers, so it takes more threads to have as many in flight.
  const std::size_t wanted = info.language == Language::cuda ? 256 : 512;
  std::size_t threads = std::min({wanted, info.max_block_threads, info.max_block.x});
  // A kernel's own limit on threads is known only once it is compiled.
  for (;; threads /= 2) {
    const BlockWork work = best_for_block(problem, info, threads, runners_up);
    const Digits order = tile_order(problem, work.tile, problem.out, problem.in, info.cache_bytes);
    const std::shared_ptr<const detail::KernelState> kernel =
        detail::compile_built_in(device, embedded::tiled_kernel_cu, "ferry_permute_tiles",
                                 tile_defines(problem, work, order, threads));
    if (kernel->limits.max_block_threads < threads && threads > 1) continue;

    const Grid grid = Grid::of(count(order), threads);
    const auto room =
        shared<std::array<std::byte, chunk_bytes>>(work.transpose.shared_bytes() / chunk_bytes);
    return [&device, kernel, grid, room](backend::Queue& queue, const Region& out, const Region& in,
                                         const Converter& converter) {
      const Operand to(out);
      const Operand from(in);
      const ScalingOperands scaling(device, converter);
      detail::launch(
          device, queue, *kernel, grid,
          {to.bytes(), to.offset(), from.bytes(), from.offset(), detail::to_argument(room),
           scaling.scale(), scaling.offset(), scaling.table()});
    };
  }
}

}  // namespace ferry::ops
