#pragma once

#include <cstddef>
#include <ferry/reduce.hpp>

namespace ferry::ops {

constexpr std::size_t most_terms = 8;
/// A fold may also have run_terms terms, if they are contiguous and each is run_width wide. Its
/// totals then stay in registers, and it reads memory in order.
constexpr std::size_t run_terms = 16;
constexpr std::size_t run_width = 32;

/// For each r below `repeats` and j below `width`, to[r * to_pitch + j] is the reduction of
/// x[r * from_pitch + i * term_pitch + j] over each i below `terms`.
struct Fold {
  Reduction reduction;
  NumberType type;  ///< One of cpu_casts.hpp's four value types, but not int64 for a sum.
  std::size_t terms;
  std::size_t term_pitch;
  std::size_t width;
  std::size_t repeats;
  std::size_t from_pitch;
  std::size_t to_pitch;
};

/// With a `y`, the terms of a sum are products.
void fold(std::byte* to, const std::byte* x, const std::byte* y, const Fold& job);

}  // namespace ferry::ops
