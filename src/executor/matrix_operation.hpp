// The interface between compiled kernels and sdk/cuda/device/matrices.cpp. For a matrix
// instruction, each lane stores its operands in its warp's MatrixRegisters, one lane runs the
// operation for the whole warp, and each lane loads its results.
#pragma once

#include "executor/abi.hpp"
#include "executor/number_format.hpp"

namespace ferry_sim {

/// A warp's operands and results. A double takes two registers, with its low half first.
struct MatrixRegisters {
  using Fragment = std::array<std::array<std::uint32_t, warp_lanes>, 8>;  // By register and lane.

  Fragment a, b, c, d;
};

/// Describes one matrix instruction. Kernels pass it as two 64-bit words.
struct alignas(8) MatrixOperation {
  enum class Kind : std::uint8_t {
    multiply,    ///< d = a * b + c
    count_and,   ///< As `multiply`, for matrices of single bits.
    count_xor,   ///< As `count_and`, with ^ in place of *.
    load_rows,   ///< Each lane has a row of 8 halves in `a`, and gets fragments in `d`.
    store_rows,  ///< The reverse of `load_rows`.
    transpose,   ///< Transposes one fragment.
  };

  Kind kind;
  bool is_transposed = false;  ///< Applies to `load_rows` and `store_rows`.
  std::uint16_t rows = 8;      ///< PTX's m. Its n is always 8.
  std::uint16_t depth = 8;     ///< PTX's k.
  NumberFormat a{}, b{}, c{}, d{};
  bool is_a_by_columns = false;
  bool is_b_by_rows = false;
  bool saturates = false;
  std::uint8_t rounding = 0;  ///< A ferry_sim::Rounding, for doubles.
  std::uint16_t unused = 0;
};

}  // namespace ferry_sim
