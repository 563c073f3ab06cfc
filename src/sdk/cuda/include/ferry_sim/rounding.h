// Arithmetic and conversions that name their rounding, and casts that keep the bits.
#pragma once

#include <ferry_sim/bits.h>

namespace ferry_sim {

/// An operation with an explicit rounding mode is never fused into a multiply-add.
template <class Real>
__device__ Real calculate(Rounding rounding, Arithmetic operation, Real a, Real b = 0, Real c = 0) {
#pragma clang fp contract(off)
  if (rounding != Rounding::nearest) {
    if (sizeof(Real) == sizeof(double)) return ferry_round_double(rounding, operation, a, b, c);
    return __builtin_canonicalizef(ferry_round_float(rounding, operation, a, b, c));
  }
  switch (operation) {
    case Arithmetic::add: return a + b;
    case Arithmetic::multiply: return a * b;
    case Arithmetic::divide: return a / b;
    case Arithmetic::square_root: return sqrt(a);
    default: return fma(a, b, c);
  }
}

__device__ inline float to_float(double x, Rounding rounding) {
  const auto nearest = static_cast<float>(x);
  if (rounding == Rounding::nearest || nearest == x || x != x) return nearest;
  const bool goes_away = rounding == (x < 0 ? Rounding::down : Rounding::up);
  const bool went_away = __builtin_fabs(nearest) > __builtin_fabs(x);
  return bit_cast<float>(bit_cast<int>(nearest) + goes_away - went_away);
}

template <class Integer>
__device__ double to_double(Integer x, Rounding rounding) {
  const Integer low = x & 0xffff;
  return x == 0 ? 0 : calculate<double>(rounding, Arithmetic::add, x - low, low);
}

}  // namespace ferry_sim

#define FERRY_SIM_ROUNDED(name, rounding, T, operation, parameters, ...)                     \
  __device__ inline T name parameters {                                                      \
    return ferry_sim::calculate<T>(rounding, ferry_sim::Arithmetic::operation, __VA_ARGS__); \
  }
#define FERRY_SIM_TO_INTEGER(name, rounding, Integer, Real)                           \
  __device__ inline Integer name(Real x) {                                            \
    return static_cast<Integer>(static_cast<Real>(ferry_sim::to_whole(x, rounding))); \
  }
#define FERRY_SIM_TO_FLOAT(name, rounding, From)                       \
  __device__ inline float name(From x) {                               \
    return ferry_sim::to_float(ferry_sim::sticky_double(x), rounding); \
  }
#define FERRY_SIM_TO_DOUBLE(name, rounding, From) \
  __device__ inline double name(From x) { return ferry_sim::to_double(x, rounding); }

#define FERRY_SIM_INTEGER_CONVERSIONS(name, Integer)                             \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_TO_INTEGER, __float2##name, Integer, float)   \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_TO_INTEGER, __double2##name, Integer, double) \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_TO_FLOAT, __##name##2float, Integer)          \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_TO_DOUBLE, __##name##2double, Integer)
FERRY_SIM_INTEGER_CONVERSIONS(int, int)
FERRY_SIM_INTEGER_CONVERSIONS(uint, unsigned)
FERRY_SIM_INTEGER_CONVERSIONS(ll, long long)
FERRY_SIM_INTEGER_CONVERSIONS(ull, unsigned long long)
FERRY_SIM_IN_EACH_MODE(FERRY_SIM_TO_FLOAT, __double2float, double)

#define FERRY_SIM_ARITHMETIC(letter, T)                                                     \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __##letter##add, T, add, (T a, T b), a, b)      \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __##letter##sub, T, add, (T a, T b), a, -b)     \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __##letter##mul, T, multiply, (T a, T b), a, b) \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __##letter##div, T, divide, (T a, T b), a, b)   \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __##letter##rcp, T, divide, (T x), 1, x)        \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, __##letter##sqrt, T, square_root, (T x), x)
#define FERRY_SIM_MULTIPLY_ADD(name, T) \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_ROUNDED, name, T, multiply_add, (T a, T b, T c), a, b, c)
FERRY_SIM_ARITHMETIC(f, float)
FERRY_SIM_ARITHMETIC(d, double)
FERRY_SIM_MULTIPLY_ADD(__fmaf, float)
FERRY_SIM_MULTIPLY_ADD(__fmaf_ieee, float)
FERRY_SIM_MULTIPLY_ADD(__fma, double)
__device__ inline float __frsqrt_rn(float x) {
  return __builtin_canonicalizef(1 / sqrt(double{x}));
}

__device__ inline int __float_as_int(float x) { return ferry_sim::bit_cast<int>(x); }
__device__ inline unsigned __float_as_uint(float x) { return ferry_sim::bit_cast<unsigned>(x); }
__device__ inline float __int_as_float(int x) { return ferry_sim::bit_cast<float>(x); }
__device__ inline float __uint_as_float(unsigned x) { return ferry_sim::bit_cast<float>(x); }
__device__ inline long long __double_as_longlong(double x) {
  return ferry_sim::bit_cast<long long>(x);
}
__device__ inline double __longlong_as_double(long long x) {
  return ferry_sim::bit_cast<double>(x);
}
__device__ inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__device__ inline int __double2loint(double x) { return __double_as_longlong(x); }
__device__ inline double __hiloint2double(int high, int low) {
  return ferry_sim::bit_cast<double>(1ULL * unsigned(high) << 32 | unsigned(low));
}
