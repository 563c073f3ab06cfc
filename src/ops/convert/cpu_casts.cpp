// These are plain loops with no branch, which the compiler makes into vectors for each of Highway's
// targets. Highway's own 16-bit floats do not round to the nearest on all of those.
#include "ops/convert/cpu_casts.hpp"

#include <bit>
#include <cstdint>
#include <limits>

#include "core/number_types.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/convert/cpu_casts.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ferry::ops::HWY_NAMESPACE {

using Bits = std::uint32_t;

HWY_INLINE Bits bits_of(float value) { return __builtin_bit_cast(Bits, value); }
HWY_INLINE float float_of(Bits bits) { return __builtin_bit_cast(float, bits); }

HWY_INLINE float decode(BFloat16 number) { return float_of(Bits{number.bits} << 16); }

HWY_INLINE float decode(Half number) {
  const Bits size = number.bits & 0x7FFFU;
  const Bits normal = (size << 13) + ((127 - 15) << 23);
  const Bits subnormal = bits_of(static_cast<float>(static_cast<int>(size)) * 0x1p-24F);
  const Bits wide = size >= 0x7C00 ? normal | 0x7F800000 : size < 0x400 ? subnormal : normal;
  return float_of(wide | (number.bits & 0x8000U) << 16);
}

/// Drops the lowest bits, to the nearest, ties to even.
HWY_INLINE Bits round_off(Bits bits, int dropped) {
  return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

HWY_INLINE std::uint16_t encode(BFloat16, float value) {
  const Bits bits = bits_of(value);
  return static_cast<std::uint16_t>((bits & 0x7FFFFFFF) > 0x7F800000 ? 0x7FFF
                                                                     : round_off(bits, 16));
}

HWY_INLINE std::uint16_t encode(Half, float value) {
  const Bits size = bits_of(value) & 0x7FFFFFFF;
  // The last bit of a float near 0.5 is worth the smallest float16, so the addition does the
  // rounding.
  const Bits subnormal = bits_of(float_of(size) + 0.5F) - bits_of(0.5F);
  const Bits normal = round_off(size - ((127 - 15) << 23), 13);
  const Bits finite = size < bits_of(0x1p-14F) ? subnormal : normal < 0x7C00 ? normal : 0x7C00;
  const Bits sign = bits_of(value) >> 16 & 0x8000;
  return static_cast<std::uint16_t>(size > 0x7F800000 ? 0x7FFF : finite | sign);
}

template <class Out, class Value>
HWY_INLINE Out saturate(Value value) {
  constexpr Out lowest = std::numeric_limits<Out>::lowest();
  constexpr Out highest = std::numeric_limits<Out>::max();
  if constexpr (std::is_integral_v<Value>) {
    const __int128_t wide = value;
    return wide < lowest ? lowest : wide > highest ? highest : static_cast<Out>(value);
  } else if constexpr (sizeof(Out) <= 2) {
    const Value number = value == value ? value : 0;  // NOLINT(misc-redundant-expression)
    const Value raised = number < lowest ? lowest : number;
    // Past this constant, a float has no fraction left.
    constexpr Value shift = sizeof(Value) == 4 ? 0x1.8p23 : 0x1.8p52;
    return static_cast<Out>(
        static_cast<int>((raised > highest ? highest : raised) + shift - shift));
  } else {
    const double whole = __builtin_nearbyint(value);
    if (whole >= static_cast<double>(highest)) return highest;
    return whole >= lowest ? static_cast<Out>(whole) : whole < 0 ? lowest : 0;
  }
}

/// Rounds to odd, for the reason that casts.h gives.
template <class Value>
HWY_INLINE float to_odd_float(Value value) {
  const auto nearest = static_cast<float>(value);
  if constexpr (std::is_same_v<Value, float>) return nearest;
  const long double exact = value;
  if (!__builtin_islessgreater(exact, static_cast<long double>(nearest)) ||
      bits_of(nearest) % 2 == 1)
    return nearest;
  return float_of((exact > nearest) == (exact > 0) ? bits_of(nearest) + 1 : bits_of(nearest) - 1);
}

template <class Value, class In>
void widen_as(Value* HWY_RESTRICT to, const In* HWY_RESTRICT from, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if constexpr (std::is_class_v<In>) {
      to[i] = static_cast<Value>(decode(from[i]));
    } else {
      to[i] = static_cast<Value>(from[i]);  // NOLINT(bugprone-signed-char-misuse): it is a number.
    }
  }
}

template <class Out, class Value>
void narrow_as(Out* HWY_RESTRICT to, const Value* HWY_RESTRICT from, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if constexpr (std::is_class_v<Out>) {
      to[i].bits = encode(Out(), to_odd_float(from[i]));
    } else if constexpr (std::is_integral_v<Out>) {
      to[i] = saturate<Out>(from[i]);
    } else {
      to[i] = static_cast<Out>(from[i]);
    }
  }
}

/// Calls `visit` with a zero of each of the two types.
template <class Visitor>
HWY_INLINE void visit_pair(NumberType value_type, NumberType other_type, Visitor visit) {
  visit_type(other_type, [&]<class Other>(Other other) {
    if constexpr (Numeric<Other>) {
      if (value_type == NumberType::float32) return visit(float{}, other);
      if (value_type == NumberType::float64) return visit(double{}, other);
      value_type == NumberType::int64 ? visit(std::int64_t{}, other)
                                      : visit(std::uint64_t{}, other);
    }
  });
}

void widen_any(std::byte* values, NumberType value_type, const std::byte* from,
               NumberType from_type, std::size_t count) {
  visit_pair(value_type, from_type, [&]<class Value, class In>(Value, In) {
    if constexpr (std::is_integral_v<In> || !std::is_integral_v<Value>)
      widen_as(reinterpret_cast<Value*>(values), reinterpret_cast<const In*>(from), count);
  });
}

void narrow_any(std::byte* to, NumberType to_type, const std::byte* values, NumberType value_type,
                std::size_t count) {
  visit_pair(value_type, to_type, [&]<class Value, class Out>(Value, Out) {
    narrow_as(reinterpret_cast<Out*>(to), reinterpret_cast<const Value*>(values), count);
  });
}

/// `step` is 1 to go through the scales and offsets, or 0 to stay at the first.
template <class Real>
HWY_INLINE void scale_as(Real* HWY_RESTRICT values, std::size_t count, const Real* scales,
                         const Real* offsets, std::size_t step) {
  const auto fused = [](Real value, Real scale, Real offset) HWY_ATTR {
    if constexpr (sizeof(Real) == 4)
      return __builtin_fmaf(value, scale, offset);
    else
      return __builtin_fma(value, scale, offset);
  };
  if (step == 0) {
    for (std::size_t i = 0; i < count; ++i) values[i] = fused(values[i], *scales, *offsets);
  } else {
    for (std::size_t i = 0; i < count; ++i) values[i] = fused(values[i], scales[i], offsets[i]);
  }
}

void scale_floats(float* values, std::size_t count, const float* scales, const float* offsets,
                  std::size_t step) {
  scale_as(values, count, scales, offsets, step);
}

void scale_doubles(double* values, std::size_t count, const double* scales, const double* offsets,
                   std::size_t step) {
  scale_as(values, count, scales, offsets, step);
}

}  // namespace ferry::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ferry::ops {

HWY_EXPORT(widen_any);
HWY_EXPORT(narrow_any);
HWY_EXPORT(scale_floats);
HWY_EXPORT(scale_doubles);

NumberType host_value_type(NumberType type) {
  const NumberFormat& format = format_of(type);
  if (format.bytes <= 2) return NumberType::float32;
  return format.is_integer() && format.bytes == 4 ? NumberType::float64 : type;
}

void widen(std::byte* values, NumberType value_type, const std::byte* from, NumberType from_type,
           std::size_t count) {
  HWY_DYNAMIC_DISPATCH(widen_any)(values, value_type, from, from_type, count);
}

void narrow(std::byte* to, NumberType to_type, const std::byte* values, NumberType value_type,
            std::size_t count) {
  HWY_DYNAMIC_DISPATCH(narrow_any)(to, to_type, values, value_type, count);
}

void scale_all(float* values, std::size_t count, float scale, float offset) {
  HWY_DYNAMIC_DISPATCH(scale_floats)(values, count, &scale, &offset, 0);
}
void scale_all(double* values, std::size_t count, double scale, double offset) {
  HWY_DYNAMIC_DISPATCH(scale_doubles)(values, count, &scale, &offset, 0);
}
void scale_each(float* values, std::size_t count, const float* scales, const float* offsets) {
  HWY_DYNAMIC_DISPATCH(scale_floats)(values, count, scales, offsets, 1);
}
void scale_each(double* values, std::size_t count, const double* scales, const double* offsets) {
  HWY_DYNAMIC_DISPATCH(scale_doubles)(values, count, scales, offsets, 1);
}

}  // namespace ferry::ops
#endif
