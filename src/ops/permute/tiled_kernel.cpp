// Specialises tiled_kernel.cu for one problem.
#include "ops/permute/tiled_kernel.hpp"

#include <fmt/format.h>

#include <ferry/program.hpp>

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
  defines.add("OUT_STEP", out_steps[tile.out.cut]);
}

std::string step_limits(const Digits& steps) {
  std::string list;
  std::size_t bits = 1;
  for (const Digit& digit : steps) {
    std::uint64_t repeats = 0;
    for (std::size_t i = 0; i < count(steps); i += bits * digit.extent) repeats |= 1UL << i;
    list += fmt::format("STEP_LIMIT({},{}u,{}u,{}u,{}u) ", digit.axis, digit.step, digit.extent,
                        bits, repeats);
    bits *= digit.extent;
  }
  return list;
}

}  // namespace

std::string tile_defines(const Problem& problem, const BlockWork& work, const Digits& order,
                         std::size_t threads) {
  const auto& [tile, transpose] = work;
  Defines defines;
  defines.add("WORD", word_type(problem.word_bytes));
  defines.add("AXES", problem.rank());
  defines.add("BYTES", fmt::format("{}ul", problem.bytes()));
  defines.add("THREADS", threads);
  defines.add("SECTOR", sector_bytes);
  add_grid(defines, problem, tile, order);

  defines.add_runs("IN", tile.in, problem.in, chunk_bytes);
  defines.add_digits("IN_RUN_DIGITS", run_digits(tile, tile.in, problem.in, problem.out),
                     problem.in.strides, transpose.in.strides);
  defines.add("IS_INPUT_RAGGED", (problem.in.alignment | problem.bytes()) % chunk_bytes != 0);

  defines.add("IN_STAGE_BYTES", transpose.in.bytes);
  defines.add("LANES", count(transpose.lanes));
  defines.add("STEPS", count(transpose.steps));
  defines.add("STEP_LIMITS", step_limits(transpose.steps));
  defines.add_digits("LANE_DIGITS", transpose.lanes, transpose.in.strides, transpose.out.strides);
  defines.add_digits("STEP_DIGITS", transpose.steps, transpose.in.strides, transpose.out.strides);

  defines.add_runs("OUT", tile.out, problem.out, sector_bytes);
  defines.add_digits("OUT_RUN_DIGITS", run_digits(tile, tile.out, problem.out, problem.in),
                     transpose.out.strides, problem.out.strides);
  defines.add("HAS_TAILS", (tile.out.alignment | problem.bytes()) % chunk_bytes != 0);
  defines.add("OVERLAPS", tile.overlap != 0);
  return defines.text();
}

Plan plan_tiles(DeviceState& device, const Problem& problem) {
  const DeviceInfo& info = device.info();
  // OpenCL's loads wait in registers, so it takes more threads to have as many in flight.
  const std::size_t wanted = info.language == Language::cuda ? 384 : 512;
  std::size_t threads = std::min({wanted, info.max_block_threads, info.max_block.x});
  // A kernel's own limit on threads is known only once it is compiled.
  for (;; threads /= 2) {
    const BlockWork work = best_for_block(problem, info, threads);
    const Digits order = tile_order(problem, work.tile, problem.out, problem.in);
    const std::shared_ptr<const detail::KernelState> kernel =
        detail::compile_built_in(device, embedded::tiled_kernel_cu, "ferry_permute_tiles",
                                 tile_defines(problem, work, order, threads));
    if (kernel->limits.max_block_threads < threads && threads > 1) continue;

    const Grid grid = Grid::of(count(order), threads);
    const auto room =
        shared<std::array<std::byte, chunk_bytes>>(work.transpose.shared_bytes() / chunk_bytes);
    return
        [&device, kernel, grid, room](backend::Queue& queue, const Region& out, const Region& in) {
          const Operand to(out);
          const Operand from(in);
          detail::launch(
              device, queue, *kernel, grid,
              {to.bytes(), to.offset(), from.bytes(), from.offset(), detail::to_argument(room)});
        };
  }
}

}  // namespace ferry::ops
