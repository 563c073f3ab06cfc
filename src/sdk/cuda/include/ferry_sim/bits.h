// Helpers for the bits and the rounding of numbers, which host and device code both use.
#pragma once

#include <ferry_sim/intrinsics.h>

#include <type_traits>

namespace ferry_sim {

template <class To, class From>
FERRY_SIM_BOTH To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "a cast of the bits keeps the size");
  To to;
  __builtin_memcpy(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof to);
  return to;
}

FERRY_SIM_BOTH inline double to_whole(double x, Rounding rounding) {
  return rounding == Rounding::nearest       ? __builtin_rint(x)
         : rounding == Rounding::toward_zero ? __builtin_trunc(x)
         : rounding == Rounding::up          ? __builtin_ceil(x)
                                             : __builtin_floor(x);
}

/// Converts an integer to a double that rounds to any narrower float just as the integer would. If
/// the integer has too many bits, the last one that is kept is a sticky bit: it is set if any
/// dropped bit was.
template <class Number>
FERRY_SIM_BOTH std::enable_if_t<std::is_integral<Number>::value, double> sticky_double(Number x) {
  const bool is_negative = x < Number{1} && x != Number{0};
  auto size = static_cast<unsigned long long>(x);
  if (is_negative) size = 0 - size;
  if (size >> 53 != 0 && size % 2048 != 0) size = (size | 2048) & ~2047ULL;
  return is_negative ? -static_cast<double>(size) : static_cast<double>(size);
}
FERRY_SIM_BOTH inline double sticky_double(double x) { return x; }

}  // namespace ferry_sim

#define FERRY_SIM_IN_EACH_MODE(DEFINE, name, ...)                  \
  DEFINE(name##_rn, ferry_sim::Rounding::nearest, __VA_ARGS__)     \
  DEFINE(name##_rz, ferry_sim::Rounding::toward_zero, __VA_ARGS__) \
  DEFINE(name##_ru, ferry_sim::Rounding::up, __VA_ARGS__)          \
  DEFINE(name##_rd, ferry_sim::Rounding::down, __VA_ARGS__)
