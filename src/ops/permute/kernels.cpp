#include "ops/permute/kernels.hpp"

#include "core/arithmetic.hpp"

namespace ferry::embedded {
extern const EmbeddedFile tiles_cu;
extern const EmbeddedFile registers_cl;
}  // namespace ferry::embedded

namespace ferry::ops {

bool launch_tiles(DeviceState& device, backend::Queue& queue, const Plan& plan, const Region& out,
                  const Region& in) {
  const Problem& problem = plan.problem;
  const detail::KernelState& kernel = detail::built_in_kernel(
      device, embedded::tiles_cu, "ferry_transpose",
      fmt::format(
          "WORD={};WORDS={};LANES={};WIDE_WORD={};TILE_ROWS={};TILE_COLS={};THREADS={};SECTOR={}",
          word_type(plan.word_bytes), problem.element_bytes / plan.word_bytes, plan.lanes,
          word_type(plan.lanes * plan.word_bytes), plan.tile_rows, plan.tile_cols, plan.threads,
          plan.sector));
  if (kernel.limits.max_block_threads < plan.threads) return false;

  const std::size_t tiles_down = divide_up(problem.rows + plan.halo(), plan.tile_rows);
  const Operand to(out);
  const Operand from(in);
  detail::launch(
      device, queue, kernel,
      Grid::of(tiles_down * divide_up(problem.cols, plan.tile_cols), plan.threads),
      {to.bytes(), to.offset(), from.bytes(), from.offset(), detail::to_argument(problem.rows),
       detail::to_argument(problem.cols), detail::to_argument(tiles_down)});
  return true;
}

bool launch_in_registers(DeviceState& device, backend::Queue& queue, const Plan& plan,
                         const Region& out, const Region& in) {
  const Problem& problem = plan.problem;
  const detail::KernelState& kernel =
      detail::built_in_kernel(device, embedded::registers_cl, "ferry_transpose_in_registers",
                              fmt::format("WORD={};WORDS={};SIDE={}", word_type(plan.word_bytes),
                                          problem.element_bytes / plan.word_bytes, plan.lanes));
  const Dim3 block(plan.tile_cols / plan.lanes, plan.tile_rows / plan.lanes);
  if (kernel.limits.max_block_threads < plan.threads || block.y > device.info().max_block.y)
    return false;

  const Operand to(out);
  const Operand from(in);
  detail::launch(
      device, queue, kernel,
      Grid::of({divide_up(problem.cols, plan.tile_cols), divide_up(problem.rows, plan.tile_rows)},
               block),
      {to.bytes(), to.offset(), from.bytes(), from.offset(), detail::to_argument(problem.rows),
       detail::to_argument(problem.cols)});
  return true;
}

}  // namespace ferry::ops
