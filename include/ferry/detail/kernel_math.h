// Part of <ferry/kernel.h>. C's math functions for float and double, with ferry_ before each name.
// CUDA's and OpenCL's own functions accept different mixtures of argument types, whereas these
// accept the same in both languages. ferry_min, ferry_max, ferry_clamp and ferry_abs also take
// integers, so their arguments must all have one type.
#ifdef FERRY_OVERLOAD

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): these are types.
#define FERRY_UNARY(type, name) \
  FERRY_OVERLOAD type ferry_##name(type ferry_x) { return name(ferry_x); }
#define FERRY_BINARY(type, name) \
  FERRY_OVERLOAD type ferry_##name(type ferry_x, type ferry_y) { return name(ferry_x, ferry_y); }
#define FERRY_PREDICATE(type, name) \
  FERRY_OVERLOAD bool ferry_##name(type ferry_x) { return name(ferry_x) != 0; }

#define FERRY_ORDER(type, least, greatest, magnitude) \
  FERRY_OVERLOAD type ferry_min(type ferry_x, type ferry_y) { return least(ferry_x, ferry_y); } \
  FERRY_OVERLOAD type ferry_max(type ferry_x, type ferry_y) { return greatest(ferry_x, ferry_y); } \
  FERRY_OVERLOAD type ferry_abs(type ferry_x) { return magnitude; } \
  FERRY_OVERLOAD type ferry_clamp(type ferry_x, type ferry_low, type ferry_high) { \
    return least(greatest(ferry_x, ferry_low), ferry_high); \
  }

#define FERRY_REAL_MATH(type) \
  FERRY_UNARY(type, sqrt) FERRY_UNARY(type, rsqrt) FERRY_UNARY(type, cbrt) \
  FERRY_UNARY(type, exp) FERRY_UNARY(type, exp2) FERRY_UNARY(type, expm1) \
  FERRY_UNARY(type, log) FERRY_UNARY(type, log2) FERRY_UNARY(type, log10) \
  FERRY_UNARY(type, log1p) FERRY_UNARY(type, sin) FERRY_UNARY(type, cos) \
  FERRY_UNARY(type, tan) FERRY_UNARY(type, asin) FERRY_UNARY(type, acos) \
  FERRY_UNARY(type, atan) FERRY_UNARY(type, sinh) FERRY_UNARY(type, cosh) \
  FERRY_UNARY(type, tanh) FERRY_UNARY(type, erf) FERRY_UNARY(type, erfc) \
  FERRY_UNARY(type, floor) FERRY_UNARY(type, ceil) FERRY_UNARY(type, trunc) \
  FERRY_UNARY(type, round) FERRY_UNARY(type, rint) \
  FERRY_BINARY(type, pow) FERRY_BINARY(type, atan2) FERRY_BINARY(type, hypot) \
  FERRY_BINARY(type, fmod) FERRY_BINARY(type, copysign) \
  FERRY_PREDICATE(type, isnan) FERRY_PREDICATE(type, isinf) FERRY_PREDICATE(type, isfinite) \
  FERRY_ORDER(type, fmin, fmax, fabs(ferry_x)) \
  FERRY_OVERLOAD type ferry_fma(type ferry_x, type ferry_y, type ferry_z) { \
    return fma(ferry_x, ferry_y, ferry_z); \
  }

FERRY_REAL_MATH(float)
#ifdef FERRY_HAS_DOUBLE
FERRY_REAL_MATH(double)
#endif
FERRY_ORDER(ferry_i32, min, max, ferry_x < 0 ? -ferry_x : ferry_x)
FERRY_ORDER(ferry_i64, min, max, ferry_x < 0 ? -ferry_x : ferry_x)
FERRY_ORDER(ferry_u32, min, max, ferry_x)
FERRY_ORDER(ferry_u64, min, max, ferry_x)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

#define FERRY_INFINITY ferry_float_of_bits(0x7f800000u)
#define FERRY_NAN ferry_float_of_bits(0x7fc00000u)

#endif
