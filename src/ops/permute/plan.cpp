#include "ops/permute/plan.hpp"

#include <algorithm>
#include <bit>

#include "core/arithmetic.hpp"

namespace ferry::ops {
namespace {

bool is_copy(const Problem& problem) { return problem.rows == 1 || problem.cols == 1; }

/// A tile no wider than a thin axis needs. Few sizes, since each is a kernel to compile.
std::size_t tile_side(std::size_t extent, std::size_t full) {
  return std::min(full, extent <= 4 ? 4 : extent <= 16 ? 16 : full);
}

/// Elements in one access of up to 8 bytes. Sixteen measure slower.
std::size_t lanes_for(const Problem& problem) {
  const std::size_t size = problem.element_bytes;
  const std::size_t row_starts = problem.rows * size | problem.cols * size;
  return std::max<std::size_t>(
      1, alignment_of(8 | row_starts | problem.out_offset | problem.in_offset) / size);
}

/// As square as the problem allows, or else twice as wide as tall.
Plan tiles_of_area(const Problem& problem, std::size_t area, std::size_t max_threads) {
  const std::size_t size = problem.element_bytes;
  const std::size_t full_rows = std::size_t{1} << std::countr_zero(area) / 2;
  const std::size_t cols = tile_side(problem.cols, area / full_rows);
  const std::size_t rows =
      cols < area / full_rows ? area / cols : tile_side(problem.rows, full_rows);

  Plan plan{problem, Family::tiles, rows, area / rows};
  plan.word_bytes = alignment_of(size | problem.out_offset | problem.in_offset);
  plan.lanes = std::min({lanes_for(problem), plan.tile_rows, plan.tile_cols});
  plan.threads = std::min(max_threads, area / plan.lanes);

  // Aligning the writes is worth its extra reads while those are a small part of the tile.
  constexpr std::size_t sector_bytes = 32;
  const bool splits_sectors =
      problem.rows > rows && (problem.rows * size | problem.out_offset) % sector_bytes != 0;
  plan.sector =
      splits_sectors && rows * size >= 4 * sector_bytes ? sector_bytes / size : plan.lanes;
  return plan;
}

}  // namespace

Plan plan_for_cpu(const Problem& problem) {
  if (is_copy(problem)) return {problem, Family::copy};
  // Memory runs at full speed from about 1 KiB in a row, and the tile has to stay in L2.
  constexpr std::size_t run_bytes = kib;
  constexpr std::size_t tile_bytes = 256 * kib;
  const std::size_t side = std::min<std::size_t>(run_bytes / problem.element_bytes, 512);
  const std::size_t area = std::min(side * side, tile_bytes / problem.element_bytes);
  // What a short axis leaves of the area goes to the other.
  const std::size_t width = std::min(problem.cols, area / side);
  const std::size_t tile_rows = std::min(problem.rows, std::bit_floor(area / width));
  const std::size_t tile_cols = std::min(problem.cols, std::bit_floor(area / tile_rows));
  return {problem, Family::tiles, tile_rows, tile_cols};
}

Plan plan_for_kernel(const Problem& problem, std::size_t max_threads,
                     std::size_t max_shared_bytes) {
  if (is_copy(problem)) return {problem, Family::copy};
  constexpr std::size_t loads_in_flight = 16;  // A thread's, to hide the latency of memory.
  constexpr std::size_t max_static_shared_bytes = 48 * kib;
  const std::size_t threads = std::min<std::size_t>(max_threads, 256);
  const std::size_t room = std::min(max_shared_bytes, max_static_shared_bytes);
  // Wide elements make long runs in a small tile, and then more blocks at once is the better trade.
  const std::size_t tile_bytes = problem.element_bytes < 8 ? 32 * kib : 16 * kib;

  std::size_t area =
      std::min(threads * loads_in_flight * lanes_for(problem), tile_bytes / problem.element_bytes);
  while (area > 1 && tiles_of_area(problem, area, threads).shared_bytes() > room) area /= 2;
  return tiles_of_area(problem, area, threads);
}

Plan plan_for_registers(const Problem& problem, std::size_t max_threads) {
  if (is_copy(problem)) return {problem, Family::copy};
  const std::size_t size = problem.element_bytes;
  Plan plan{problem, Family::registers};
  plan.word_bytes = alignment_of(size | problem.out_offset | problem.in_offset);
  // Mali loads at most 16 bytes at once, and runs more threads the fewer registers each takes.
  const std::size_t widest = std::min<std::size_t>(16 / size, size == 1 ? 8 : 4);
  if (plan.word_bytes == size)
    plan.lanes = std::bit_floor(std::min({widest, problem.rows, problem.cols}));
  plan.threads = std::min<std::size_t>(max_threads, 128);

  // Eight squares across span a cache line. What a thin axis leaves of the group goes to the other.
  const auto squares = [&](std::size_t extent) {
    return std::bit_ceil(divide_up(extent, plan.lanes));
  };
  const std::size_t across =
      std::min({squares(problem.cols), plan.threads,
                std::max<std::size_t>(8, plan.threads / squares(problem.rows))});
  plan.tile_cols = across * plan.lanes;
  plan.tile_rows = plan.threads / across * plan.lanes;
  return plan;
}

}  // namespace ferry::ops
