#include "launch/threads.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "runtime/kernel.hpp"

namespace ferry::launch {
namespace {

Dim3 parse_dim(const std::string& text) {
  const Shape sides = parse_shape(text);
  if (sides.size() > 3)
    refuse(fmt::format("{} is no size of a launch", text),
           "Give one to three numbers: x, y and z.");
  return {sides[0], sides.size() > 1 ? sides[1] : 1, sides.size() > 2 ? sides[2] : 1};
}

/// Returns one thread for each element of the first output, or else of the largest array.
std::size_t default_threads(const NamedKernel& kernel, const std::vector<LaunchValue>& values) {
  const std::string doubt =
      "Ferry cannot tell how many threads " + kernel.signature.name + " needs";
  if (kernel.may_have_rows)
    refuse(doubt + ", since it may index them along y",
           "Give --threads WIDTHxHEIGHT, or --grid and --block.");
  std::optional<std::size_t> largest;
  for (std::size_t position = 0; position < values.size(); ++position) {
    const LaunchValue& value = values[position];
    if (!value.is_array()) continue;
    const std::size_t step = kernel.signature.parameters[position].type.size;
    const std::size_t count = step == 0 ? value.numbers().size() : value.bytes().size() / step;
    if (value.kind == LaunchValue::Kind::output) return count;
    largest = std::max(largest.value_or(0), count);
  }
  if (!largest) refuse(doubt, "Give --threads COUNT, or --grid and --block.");
  return *largest;
}

/// Chooses a block that divides `threads` exactly. A plain OpenCL launch has no extra threads, and
/// OpenCL kernels count on that.
Dim3 dividing_block(const Dim3& threads, const NamedKernel& kernel) {
  std::size_t room = std::min<std::size_t>(256, kernel.kernel.max_block_threads());
  const auto side = [&](std::size_t extent, std::size_t most) {
    most = std::min(most, room);
    while (extent % most != 0) --most;
    room /= most;
    return most;
  };
  const Dim3& limit = kernel.device.info().max_block;
  const std::size_t x =
      side(threads.x, threads.y * threads.z > 1 ? std::min<std::size_t>(32, limit.x) : limit.x);
  const std::size_t y = side(threads.y, limit.y);
  return {x, y, side(threads.z, limit.z)};
}

}  // namespace

Grid grid_for(const GeometryRequest& asked, const NamedKernel& kernel,
              const std::vector<LaunchValue>& values) {
  if (!asked.grid.empty() && !asked.threads.empty())
    refuse("both the threads and the grid are given",
           "The one counts threads and the other blocks: give one.");
  if (!asked.grid.empty() && asked.block.empty())
    refuse("a grid counts blocks, whose size is not given", "Add --block 256, say.");
  if (asked.shared_bytes != 0 && kernel.device.info().language == Language::opencl)
    refuse("OpenCL has no extern __shared__ array for --shared",
           "Give a __local parameter NAME=shared:COUNT.");
  if (asked.shared_bytes == 0 && kernel.has_dynamic_array)
    refuse(kernel.signature.name + " has an extern __shared__ array, whose size is not given",
           "Add --shared BYTES.");
  if (!asked.grid.empty())
    return Grid::of(parse_dim(asked.grid), parse_dim(asked.block))
        .with_shared_bytes(asked.shared_bytes);
  const Dim3 threads =
      asked.threads.empty() ? Dim3(default_threads(kernel, values)) : parse_dim(asked.threads);
  const Grid grid =
      Grid::covering(threads.x, threads.y, threads.z).with_shared_bytes(asked.shared_bytes);
  const bool is_exact =
      kernel.is_opencl_c && !detail::Access::state(kernel.kernel)->limits.required_block;
  if (asked.block.empty() && !is_exact) return grid;
  const Dim3 block = asked.block.empty() ? dividing_block(threads, kernel) : parse_dim(asked.block);
  return grid.with_block(block.x, block.y, block.z);
}

}  // namespace ferry::launch
