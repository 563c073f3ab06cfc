// A tensor core adds up to 16 exact products and one earlier sum at once. It aligns the terms to
// the largest exponent, truncates each 25 bits below that, and adds them exactly. It then truncates
// the total to a float, or rounds it to a half. A product's exponent is the sum of its factors'
// exponents, even where their significands multiply to two or more.
#include "sdk/cuda/device/tensor_core.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace ferry_sim {
namespace {

constexpr unsigned columns = 8;
constexpr int kept_bits = 25;
/// The terms are never aligned to an exponent below this.
constexpr int least_alignment = -133;

/// Returns the exponent for alignment. A subnormal gets its format's least exponent, and a zero
/// gets one so low that it never counts.
[[gnu::always_inline]] inline int exponent_of(float x, int least) {
  const int exponent = static_cast<int>(std::bit_cast<unsigned>(x) >> 23 & 0xff) - 127;
  return x == 0 ? -1000 : std::max(exponent, least);
}

[[gnu::always_inline]] inline double power_of_two(std::int64_t exponent) {
  return std::bit_cast<double>((1023 + exponent) << 52);
}

[[gnu::always_inline]] inline float as_sum(double exact, bool is_half) {
  const int exponent = static_cast<int>(std::bit_cast<std::uint64_t>(exact) >> 52 & 0x7ff) - 1023;
  const double last_bit =
      power_of_two(is_half ? std::max(exponent, -14) - 10 : std::max(exponent, -126) - 23);
  const double cut = std::trunc(exact / last_bit) * last_bit;
  const double rounded = std::rint(exact / last_bit) * last_bit;
  const double half = std::abs(rounded) > 65504 ? rounded * INFINITY : rounded;
  // A sum is never -0.
  return static_cast<float>((is_half ? half : cut) + 0.0);
}

}  // namespace

// Each inner loop compiles to one or two vector operations.
#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
void accumulate(TensorCore& core) {
  const int least_of_factors = core.has_half_factors ? -14 : -126;
  const int least_of_sums = core.has_half_sums ? -14 : -126;
  std::array<std::array<int, columns>, 16> b_exponents;
  std::array<std::array<double, columns>, 16> b;
  for (unsigned k = 0; k < core.depth; ++k) {
    for (unsigned n = 0; n < columns; ++n) {
      b_exponents[k][n] = exponent_of(core.b[k][n], least_of_factors);
      b[k][n] = core.b[k][n];
    }
  }
  for (unsigned row = 0; row < core.sums.size(); ++row) {
    std::array<float, columns>& sums = core.sums[row];
    std::array<int, 16> a_exponents;
    for (unsigned k = 0; k < a_exponents.size(); ++k)
      a_exponents[k] = exponent_of(core.a[row][k], least_of_factors);
    std::array<int, columns> top;
    for (unsigned n = 0; n < columns; ++n)
      top[n] = std::max(exponent_of(sums[n], least_of_sums), least_alignment);
    for (unsigned k = 0; k < core.depth; ++k) {
      for (unsigned n = 0; n < columns; ++n)
        top[n] = std::max(top[n], a_exponents[k] + b_exponents[k][n]);
    }

    std::array<double, columns> scale;
    std::array<double, columns> total;
    for (unsigned n = 0; n < columns; ++n) {
      scale[n] = power_of_two(kept_bits - top[n]);
      total[n] = std::trunc(sums[n] * scale[n]);
    }
    for (unsigned k = 0; k < core.depth; ++k) {
      for (unsigned n = 0; n < columns; ++n)
        total[n] += std::trunc(core.a[row][k] * b[k][n] * scale[n]);
    }

    for (unsigned n = 0; n < columns; ++n)
      sums[n] = as_sum(total[n] / scale[n], core.has_half_sums);
  }
}

}  // namespace ferry_sim
