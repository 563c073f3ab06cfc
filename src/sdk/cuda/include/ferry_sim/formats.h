// Conversions between doubles and the bits of narrower floats.
#pragma once

#include <ferry_sim/bits.h>

namespace ferry_sim {

/// A binary floating-point format. One without infinities has a single NaN, with all bits set, and
/// uses the other patterns of the top exponent for numbers.
template <int ExponentBits, int FractionBits, bool HasInfinity = true>
struct FloatFormat {
  static constexpr unsigned sign = 1U << (ExponentBits + FractionBits);
  static constexpr unsigned least_normal = 1U << FractionBits;
  static constexpr unsigned nan = sign - 1;
  /// What an overflow gives.
  static constexpr unsigned infinity = HasInfinity ? sign - least_normal : nan;
  static constexpr int bias = (1 << (ExponentBits - 1)) - 1;

  /// Returns the exact value. It is a double because, unlike a float, a double is never flushed to
  /// zero.
  FERRY_SIM_BOTH static double decode(unsigned bits) {
    const unsigned long long size = bits & nan;
    const unsigned long long moved = size << (52 - FractionBits);
    const double value =
        size < least_normal
            ? static_cast<int>(size) * bit_cast<double>((1024ULL - bias - FractionBits) << 52)
        : size < infinity ? bit_cast<double>(moved + ((1023ULL - bias) << 52))
                          : bit_cast<double>(moved | 0x7ffULL << 52);
    return bits & sign ? -value : value;
  }

  /// Rounds a double to this format. With `keeps_finite`, an overflow or an infinity gives the
  /// largest finite number.
  FERRY_SIM_BOTH static unsigned encode(double value, Rounding rounding,
                                        bool keeps_finite = false) {
    const auto bits = bit_cast<unsigned long long>(value);
    const unsigned negative = bits >> 63 ? sign : 0;
    const int field = bits >> 52 & 0x7ff;
    if (field == 0x7ff) return bits << 12 != 0 ? nan : negative | (infinity - keeps_finite);
    const unsigned long long significand = (bits << 12 >> 12) | (field != 0 ? 1ULL << 52 : 0);
    // A subnormal has the least exponent, and fewer bits.
    const int exponent = field - 1023 + bias;
    const int lost = exponent > 0                   ? 0
                     : exponent > -FractionBits - 4 ? 1 - exponent
                                                    : FractionBits + 4;
    const int shift = 52 - FractionBits + lost;
    const bool goes_away = rounding == (negative ? Rounding::down : Rounding::up);
    const unsigned long long nudge = rounding == Rounding::nearest
                                         ? (1ULL << (shift - 1)) - 1 + (significand >> shift & 1)
                                     : goes_away ? (1ULL << shift) - 1
                                                 : 0;
    // A significand that rounds up to two carries into the exponent by itself.
    const unsigned long long size = (exponent + lost > 1 ? exponent - 1ULL : 0) * least_normal +
                                    ((significand + nudge) >> shift);
    const bool overflows = !keeps_finite && (rounding == Rounding::nearest || goes_away);
    const unsigned most = overflows ? infinity : infinity - 1;
#if defined(__CUDA_ARCH__) || defined(FERRY_SIM_BITCODE)
    constexpr unsigned width = 1 + ExponentBits + FractionBits;
    if (width <= 16) ferry_note_overflow(overflows & (size >= infinity), value, width);
#endif
    return negative | (size < most ? size : most);
  }
};

using E4m3 = FloatFormat<4, 3, false>;
using E5m2 = FloatFormat<5, 2>;

/// Returns a * b + c rounded to odd: the last bit is set unless the result is exact. Rounding that
/// again to a narrower format gives the correctly rounded result.
FERRY_SIM_BOTH inline double sticky_multiply_add(double a, double b, double c) {
  const double product = a * b;  // Exact, since the operands come from narrow floats.
  const double sum = product + c;
  const double part = sum - product;
  const double error = (product - (sum - part)) + (c - part);
  const auto bits = bit_cast<long long>(sum);
  if (error == 0 || error != error || bits % 2 != 0) return sum;
  return bit_cast<double>(bits + ((error < 0) == (sum < 0) ? 1 : -1));
}

}  // namespace ferry_sim
