// Plans for registers.cu.
#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"
#include "core/streaming.hpp"
#include "ops/permute/plan.hpp"
#include "ops/permute/tiling.hpp"

namespace ferry::embedded {
extern const EmbeddedFile registers_cu;
}

namespace ferry::ops {
namespace {

/// This must match the struct in registers.cu.
struct Walk {
  struct Digit {
    std::uint64_t extent, from_step, to_step;
    std::uint32_t across_step, down_step;
    std::uint64_t scaled_step;
  };
  std::array<Digit, max_rank + 2> digits;  // An element is an axis too, and one axis is split.
  std::uint64_t threads;
  std::uint64_t width, height;
  std::uint64_t in_pitch, out_pitch;
  std::uint32_t scaled_across, scaled_down;
};

struct Patch {
  std::size_t across = 1;
  std::size_t down = 1;
};

/// Mali loads at most 16 bytes at once, and runs more threads the fewer registers each takes.
Patch patch_for(const Problem& problem, const DeviceInfo& device) {
  if (device.has_fast_shared || device.language != Language::opencl) return {};
  const std::size_t word = std::max(problem.in.word_bytes(), problem.out.word_bytes());
  const auto side = [&](std::size_t axis, std::size_t most) {
    const std::size_t words = std::min({problem.extents[axis], most, chunk_bytes / word});
    return words == 3 ? words : std::bit_floor(words);
  };
  if (problem.moves_rows()) return {side(0, chunk_bytes), 1};
  const std::size_t most = word == 1 ? 8 : 4;
  return {side(0, most), side(problem.out.order.front(), most)};
}

/// Threads go two cache lines along the input, and then follow the output.
Digits thread_order(const Problem& problem, const Patch& patch) {
  const std::size_t patches = divide_up(problem.extents[0], patch.across);
  const std::size_t most = 2 * cache_line / (patch.across * problem.in.word_bytes());
  const std::size_t lead = divide_up(patches, divide_up(patches, most));
  Digits digits{{0, lead, patch.across}};
  for (const std::size_t axis : problem.out.order) {
    const std::size_t step = axis == 0                           ? lead * patch.across
                             : axis == problem.out.order.front() ? patch.down
                                                                 : 1;
    const std::size_t extent = divide_up(problem.extents[axis], step);
    if (extent > 1) digits.push_back({axis, extent, step});
  }
  return digits;
}

Walk make_walk(const Problem& problem, const Digits& digits) {
  const auto words = [](const Layout& layout, std::size_t axis) {
    return layout.strides[axis] / layout.word_bytes();
  };
  const std::size_t scaled_axis = problem.conversion.axis;
  const std::size_t down_axis = problem.out.order.front();
  Walk walk{.digits = {},
            .threads = count(digits),
            .width = problem.extents[0],
            .height = problem.extents[down_axis],
            .in_pitch = words(problem.in, down_axis),
            .out_pitch = words(problem.out, 0),
            .scaled_across = scaled_axis == 0,
            .scaled_down = scaled_axis == down_axis};
  std::ranges::transform(digits, walk.digits.begin(), [&](const Digit& digit) {
    const auto step = static_cast<std::uint32_t>(digit.step);
    return Walk::Digit{digit.extent,
                       step * words(problem.in, digit.axis),
                       step * words(problem.out, digit.axis),
                       digit.axis == 0 ? step : 0,
                       digit.axis == down_axis ? step : 0,
                       digit.axis == scaled_axis ? step : 0};
  });
  return walk;
}

}  // namespace

Plan plan_registers(DeviceState& device, const Problem& problem) {
  const Patch patch = patch_for(problem, device.info());
  const Walk walk = make_walk(problem, thread_order(problem, patch));
  const detail::KernelState& kernel = detail::built_in_kernel(
      device, embedded::registers_cu, "ferry_permute_in_registers",
      fmt::format("{}NUMBER={};ACROSS={};DOWN={};TURNS={:d}",
                  conversion_defines(problem.conversion, problem.in.word_bytes()),
                  word_type(walk.threads > UINT32_MAX ? 8 : 4), patch.across, patch.down,
                  !problem.moves_rows()));
  return [&device, &kernel, walk](backend::Queue& queue, const Region& out, const Region& in,
                                  const Converter& converter) {
    const Operand to(out);
    const Operand from(in);
    const ScalingOperands scaling(device, converter);
    detail::launch(device, queue, kernel, Grid::covering(walk.threads),
                   {to.bytes(), to.offset(), from.bytes(), from.offset(), detail::to_argument(walk),
                    scaling.scale(), scaling.offset(), scaling.table()});
  };
}

}  // namespace ferry::ops
