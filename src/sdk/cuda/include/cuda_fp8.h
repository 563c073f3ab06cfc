// Floats of 8 bits, and vectors of them. They only convert, and have no arithmetic.
#pragma once

#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include <cuda_bf16.h>
#include <cuda_fp16.h>

using __nv_fp8_storage_t = unsigned char;
using __nv_fp8x2_storage_t = unsigned short;
using __nv_fp8x4_storage_t = unsigned;

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

FERRY_SIM_BOTH inline __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x,
                                                                __nv_saturation_t saturation,
                                                                __nv_fp8_interpretation_t format) {
  using namespace ferry_sim;
  const bool keeps_finite = saturation == __NV_SATFINITE;
  if (x != x) return (__builtin_signbit(x) ? 0x80 : 0) | (format == __NV_E4M3 ? 0x7f : 0x7e);
  return format == __NV_E4M3 ? E4m3::encode(x, Rounding::nearest, keeps_finite)
                             : E5m2::encode(x, Rounding::nearest, keeps_finite);
}

FERRY_SIM_BOTH inline __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x,
                                                         __nv_fp8_interpretation_t format) {
  return __half(format == __NV_E4M3 ? ferry_sim::E4m3::decode(x) : ferry_sim::E5m2::decode(x));
}

FERRY_SIM_BOTH inline __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x,
                                                             __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8_to_halfraw(x, format).x, __nv_cvt_fp8_to_halfraw(x >> 8, format).x};
}

// The conversion from a double keeps a NaN's sign, and those from other types do not.
#define FERRY_SIM_HOW __nv_saturation_t saturation, __nv_fp8_interpretation_t format
#define FERRY_SIM_TO_FP8(name, From, value)                                              \
  FERRY_SIM_GIVES(__nv_fp8_storage_t, __nv_cvt_##name##_to_fp8, (From x, FERRY_SIM_HOW), \
                  value != value ? 0x7f : __nv_cvt_double_to_fp8(value, saturation, format))
#define FERRY_SIM_TO_FP8X2(name, From, single)                                                \
  FERRY_SIM_GIVES(__nv_fp8x2_storage_t, __nv_cvt_##name##2_to_fp8x2, (From v, FERRY_SIM_HOW), \
                  __nv_cvt_##name##_to_fp8(single{v.x}, saturation, format) |                 \
                      __nv_cvt_##name##_to_fp8(single{v.y}, saturation, format) << 8)
FERRY_SIM_TO_FP8(float, float, x)
FERRY_SIM_TO_FP8(halfraw, __half_raw, __half(x).wide())
FERRY_SIM_TO_FP8(bfloat16raw, __nv_bfloat16_raw, __nv_bfloat16(x).wide())
FERRY_SIM_TO_FP8X2(double, double2, double)
FERRY_SIM_TO_FP8X2(float, float2, float)
FERRY_SIM_TO_FP8X2(halfraw, __half2_raw, __half_raw)
FERRY_SIM_TO_FP8X2(bfloat16raw, __nv_bfloat162_raw, __nv_bfloat16_raw)

namespace ferry_sim {

/// These constructors all saturate.
template <__nv_fp8_interpretation_t Format>
struct Fp8 {
  Fp8() = default;
  template <class Value, class = std::enable_if_t<std::is_arithmetic<Value>::value>>
  FERRY_SIM_BOTH explicit Fp8(Value value)
      : __x(__nv_cvt_double_to_fp8(sticky_double(value), __NV_SATFINITE, Format)) {}
  FERRY_SIM_BOTH explicit Fp8(float value)
      : __x(__nv_cvt_float_to_fp8(value, __NV_SATFINITE, Format)) {}
  FERRY_SIM_BOTH explicit Fp8(__half value)
      : __x(__nv_cvt_halfraw_to_fp8(value, __NV_SATFINITE, Format)) {}
  FERRY_SIM_BOTH explicit Fp8(__nv_bfloat16 value)
      : __x(__nv_cvt_bfloat16raw_to_fp8(value, __NV_SATFINITE, Format)) {}

  FERRY_SIM_BOTH explicit operator __half() const { return __nv_cvt_fp8_to_halfraw(__x, Format); }
  FERRY_SIM_BOTH explicit operator __nv_bfloat16() const {
    return __nv_bfloat16(operator __half());
  }
  FERRY_SIM_BOTH explicit operator float() const { return operator __half(); }
  FERRY_SIM_BOTH explicit operator double() const { return operator float(); }
  FERRY_SIM_BOTH explicit operator bool() const { return (__x & 0x7f) != 0; }
  template <class Integer, class = std::enable_if_t<std::is_integral<Integer>::value &&
                                                    !std::is_same<Integer, bool>::value>>
  FERRY_SIM_BOTH explicit operator Integer() const {
    return operator __half().template to_integer<Integer>(Rounding::toward_zero);
  }

  __nv_fp8_storage_t __x;
};

template <__nv_fp8_interpretation_t Format>
struct Fp8x2 {
  Fp8x2() = default;
  template <class Pair, class = std::enable_if_t<sizeof(Pair) == 2 * sizeof(Pair::y)>>
  FERRY_SIM_BOTH explicit Fp8x2(Pair v) : __x(Fp8<Format>(v.x).__x | Fp8<Format>(v.y).__x << 8) {}

  FERRY_SIM_BOTH explicit operator __half2() const {
    return __nv_cvt_fp8x2_to_halfraw2(__x, Format);
  }
  FERRY_SIM_BOTH explicit operator float2() const { return __half22float2(operator __half2()); }

  __nv_fp8x2_storage_t __x;
};

template <__nv_fp8_interpretation_t Format>
struct Fp8x4 {
  Fp8x4() = default;
  template <class Pair>
  FERRY_SIM_BOTH explicit Fp8x4(Pair low, Pair high)
      : __x(Fp8x2<Format>(low).__x | unsigned{Fp8x2<Format>(high).__x} << 16) {}
  template <class Four, class = decltype(Four::w)>
  FERRY_SIM_BOTH explicit Fp8x4(Four v)
      : __x(Fp8<Format>(v.x).__x | Fp8<Format>(v.y).__x << 8 | Fp8<Format>(v.z).__x << 16 |
            unsigned{Fp8<Format>(v.w).__x} << 24) {}

  FERRY_SIM_BOTH explicit operator float4() const {
    const __half2 low = __nv_cvt_fp8x2_to_halfraw2(__x, Format);
    const __half2 high = __nv_cvt_fp8x2_to_halfraw2(__x >> 16, Format);
    return {low.x, low.y, high.x, high.y};
  }

  __nv_fp8x4_storage_t __x;
};

}  // namespace ferry_sim

// These are structs and not aliases, because other headers forward-declare them as structs.
#define FERRY_SIM_FP8_TYPES(name, FORMAT)               \
  struct __nv_fp8_##name : ferry_sim::Fp8<FORMAT> {     \
    using Fp8::Fp8;                                     \
  };                                                    \
  struct __nv_fp8x2_##name : ferry_sim::Fp8x2<FORMAT> { \
    using Fp8x2::Fp8x2;                                 \
  };                                                    \
  struct __nv_fp8x4_##name : ferry_sim::Fp8x4<FORMAT> { \
    using Fp8x4::Fp8x4;                                 \
  };
FERRY_SIM_FP8_TYPES(e4m3, __NV_E4M3)
FERRY_SIM_FP8_TYPES(e5m2, __NV_E5M2)

// E8M0 is a power of two, with no sign and no zero, by which a block of narrow floats is scaled.

/// Rounds the magnitude up for cudaRoundPosInf, and down for any other mode.
FERRY_SIM_BOTH inline __nv_fp8_storage_t __nv_cvt_double_to_e8m0(double x,
                                                                 __nv_saturation_t saturation,
                                                                 cudaRoundMode rounding) {
  const auto size = ferry_sim::bit_cast<unsigned long long>(x) << 1;
  const int exponent =
      static_cast<int>(size >> 53) + (rounding == cudaRoundPosInf && size << 11 != 0) - 1023 + 127;
  const int most = saturation == __NV_SATFINITE ? 0xfe : 0xff;
  return x != x ? 0xff : exponent < 0 ? 0 : exponent > most ? most : exponent;
}
FERRY_SIM_GIVES(__nv_fp8_storage_t, __nv_cvt_float_to_e8m0,
                (float x, __nv_saturation_t saturation, cudaRoundMode rounding),
                __nv_cvt_double_to_e8m0(x, saturation, rounding))
FERRY_SIM_GIVES(__nv_fp8_storage_t, __nv_cvt_bfloat16raw_to_e8m0,
                (__nv_bfloat16_raw x, __nv_saturation_t saturation, cudaRoundMode rounding),
                __nv_cvt_double_to_e8m0(__nv_bfloat16(x).wide(), saturation, rounding))
FERRY_SIM_GIVES(__nv_bfloat16_raw, __nv_cvt_e8m0_to_bf16raw, (__nv_fp8_storage_t x),
                {static_cast<unsigned short>(x == 0xff ? 0x7fff
                                             : x == 0  ? 0x40
                                                       : x << 7)})

struct __nv_fp8_e8m0 {
  __nv_fp8_e8m0() = default;
  FERRY_SIM_BOTH explicit __nv_fp8_e8m0(double value)
      : __x(__nv_cvt_double_to_e8m0(value, __NV_SATFINITE, cudaRoundPosInf)) {}

  FERRY_SIM_BOTH explicit operator __nv_bfloat16() const { return __nv_cvt_e8m0_to_bf16raw(__x); }
  FERRY_SIM_BOTH explicit operator float() const { return operator __nv_bfloat16(); }
  FERRY_SIM_BOTH explicit operator double() const { return operator __nv_bfloat16().wide(); }

  __nv_fp8_storage_t __x;
};
