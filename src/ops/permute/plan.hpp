#pragma once

#include <cstddef>

// Planning is arithmetic on shapes, apart from any device's memory or compiler.
namespace ferry::ops {

/// A row-major `rows` x `cols` input whose two axes are to be swapped.
struct Problem {
  std::size_t rows;
  std::size_t cols;
  std::size_t element_bytes;
  /// In bytes, from the start of each array's allocation.
  std::size_t out_offset = 0;
  std::size_t in_offset = 0;
};

enum class Family {
  copy,       ///< No element moves past another.
  tiles,      ///< Read a tile by rows, turn it in fast memory, write it by columns.
  registers,  ///< Each thread turns a small square by itself.
};

struct Plan {
  Problem problem;
  Family family;
  std::size_t tile_rows = 0;
  std::size_t tile_cols = 0;
  // The rest is for kernels alone: see tiles.cu. A square in registers is `lanes` wide.
  std::size_t threads = 0;
  std::size_t word_bytes = 0;
  std::size_t lanes = 1;
  std::size_t sector = 1;

  std::size_t halo() const { return sector - lanes; }
  std::size_t shared_bytes() const {
    return (tile_rows + halo()) * (tile_cols + 1) * problem.element_bytes;
  }
};

Plan plan_for_cpu(const Problem& problem);
/// `max_threads` is a power of two.
Plan plan_for_kernel(const Problem& problem, std::size_t max_threads, std::size_t max_shared_bytes);
Plan plan_for_registers(const Problem& problem, std::size_t max_threads);

}  // namespace ferry::ops
