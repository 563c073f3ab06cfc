// Arithmetic and conversions that name their rounding, and casts that keep the bits.
#pragma once

#include <fenv.h>
#include <math.h>

#include <limits>

namespace ferry_sim {

template <class To, class From>
To bit_cast(From from) {
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

/// The empty statements keep the compiler from moving the work out from under the mode.
template <int Mode, class Operation>
auto rounded(Operation operation) {
  if (Mode == FE_TONEAREST) return operation();
  fesetround(Mode);
  __asm__ volatile("" : "+m"(operation) : : "memory");
  auto result = operation();
  __asm__ volatile("" : "+m"(result) : : "memory");
  fesetround(FE_TONEAREST);
  return result;
}

template <int Mode>
double to_whole(double x) {
  return Mode == FE_TONEAREST    ? rint(x)
         : Mode == FE_TOWARDZERO ? trunc(x)
         : Mode == FE_UPWARD     ? ceil(x)
                                 : floor(x);
}

/// Saturates, as a GPU does, and takes NaN to zero.
template <class Integer, int Mode>
Integer to_integer(double x) {
  using Limits = std::numeric_limits<Integer>;
  const double whole = to_whole<Mode>(x);
  if (whole >= static_cast<double>(Limits::max())) return Limits::max();
  if (whole <= static_cast<double>(Limits::min())) return Limits::min();
  return isnan(whole) ? 0 : static_cast<Integer>(whole);
}

}  // namespace ferry_sim

// What these define are templates only so that they cost nothing to compile until they are used.
#define FERRY_SIM_IN_EACH_MODE(DEFINE, name, ...) \
  DEFINE(name##_rn, FE_TONEAREST, __VA_ARGS__)    \
  DEFINE(name##_rz, FE_TOWARDZERO, __VA_ARGS__)   \
  DEFINE(name##_ru, FE_UPWARD, __VA_ARGS__) DEFINE(name##_rd, FE_DOWNWARD, __VA_ARGS__)

#define FERRY_SIM_ROUNDED(name, mode, T, parameters, expression)                 \
  template <int Mode = mode>                                                     \
  T name parameters {                                                            \
    return ferry_sim::rounded<Mode>([=] { return static_cast<T>(expression); }); \
  }
#define FERRY_SIM_TO_INTEGER(name, mode, Integer, Real) \
  template <int Mode = mode>                            \
  Integer name(Real x) {                                \
    return ferry_sim::to_integer<Integer, Mode>(x);     \
  }

#define FERRY_SIM_INTEGER_CONVERSIONS(Real, name, Integer)                       \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_TO_INTEGER, __##Real##2##name, Integer, Real) \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __##name##2##Real, Real, (Integer x), x)
#define FERRY_SIM_ARITHMETIC(letter, T)                                              \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __##letter##add, T, (T a, T b), a + b)   \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __##letter##sub, T, (T a, T b), a - b)   \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __##letter##mul, T, (T a, T b), (a * b)) \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __##letter##div, T, (T a, T b), a / b)   \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __##letter##rcp, T, (T x), 1 / x)        \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __##letter##sqrt, T, (T x), sqrt(x))     \
  FERRY_SIM_INTEGER_CONVERSIONS(T, int, int)                                         \
  FERRY_SIM_INTEGER_CONVERSIONS(T, uint, unsigned)                                   \
  FERRY_SIM_INTEGER_CONVERSIONS(T, ll, long long)                                    \
  FERRY_SIM_INTEGER_CONVERSIONS(T, ull, unsigned long long)

FERRY_SIM_ARITHMETIC(f, float)
FERRY_SIM_ARITHMETIC(d, double)
FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __fmaf, float, (float a, float b, float c), fmaf(a, b, c))
FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __fma, double, (double a, double b, double c),
                       fma(a, b, c))
FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __double2float, float, (double x), x)
inline float __frsqrt_rn(float x) { return 1 / sqrt(double{x}); }

inline int __float_as_int(float x) { return ferry_sim::bit_cast<int>(x); }
inline unsigned __float_as_uint(float x) { return ferry_sim::bit_cast<unsigned>(x); }
inline float __int_as_float(int x) { return ferry_sim::bit_cast<float>(x); }
inline float __uint_as_float(unsigned x) { return ferry_sim::bit_cast<float>(x); }
inline long long __double_as_longlong(double x) { return ferry_sim::bit_cast<long long>(x); }
inline double __longlong_as_double(long long x) { return ferry_sim::bit_cast<double>(x); }
inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline int __double2loint(double x) { return __double_as_longlong(x); }
inline double __hiloint2double(int high, int low) {
  return ferry_sim::bit_cast<double>(1ULL * unsigned(high) << 32 | unsigned(low));
}
