#pragma once

#include <array>

namespace ferry_sim {

/// The operands of one tensor-core step, whose result is a 16 x 8 matrix. Narrower numbers are held
/// as floats, which represent them exactly.
struct TensorCore {
  template <unsigned Rows, unsigned Columns>
  using Matrix = std::array<std::array<float, Columns>, Rows>;

  unsigned depth;
  bool has_half_factors;
  bool has_half_sums;
  alignas(32) Matrix<16, 16> a{};
  Matrix<16, 8> b{};
  Matrix<16, 8> sums{};
};

/// sums += a * b, as an H100 rounds it.
void accumulate(TensorCore& core);

}  // namespace ferry_sim
