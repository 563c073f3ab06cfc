#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ferry::ops {

/// A tile as a stack of matrices. The input's stage holds each of their rows in one piece, and the
/// output's each of their columns. All offsets are in bytes.
struct Planes {
  using Offsets = std::vector<std::uint32_t>;

  std::size_t element_bytes = 0;
  Offsets in_starts;
  Offsets out_starts;
  Offsets rows;                  ///< From a plane's start in the input's stage.
  Offsets columns;               ///< From a plane's start in the output's stage.
  bool are_rows_packed = false;  ///< Whether each begins where the one before ends.
  bool are_columns_packed = false;
};

void turn_planes(std::byte* out_stage, const std::byte* in_stage, const Planes& planes);

}  // namespace ferry::ops
