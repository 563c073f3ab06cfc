// The types and conversions of 16-bit floats, and of pairs of them.
#pragma once

#include <cuda_runtime.h>
#include <ferry_sim/formats.h>

#include <limits>

namespace ferry_sim {

/// The base of __half and __nv_bfloat16. `Raw` is a struct whose member x holds the bits.
template <class Self, class Raw, int FractionBits>
class Narrow {
 public:
  Narrow() = default;
  constexpr Narrow(const Raw& raw) : __x(raw.x) {}
  template <class Value, class = std::enable_if_t<std::is_arithmetic<Value>::value>>
  FERRY_SIM_BOTH Narrow(Value value) : __x(encode(sticky_double(value), Rounding::nearest)) {}
  template <class Other, class OtherRaw, int OtherBits,
            class = std::enable_if_t<OtherBits != FractionBits>>
  FERRY_SIM_BOTH explicit Narrow(Narrow<Other, OtherRaw, OtherBits> other) : Narrow(other.wide()) {}

  FERRY_SIM_BOTH static Self rounded(double value, Rounding rounding) {
    return Raw{encode(value, rounding)};
  }

  /// Unlike any other conversion, this one keeps a NaN's sign and the top of its payload.
  FERRY_SIM_BOTH static Self from_double(double value) {
    if (value == value) return rounded(value, Rounding::nearest);
    const auto bits = bit_cast<unsigned long long>(value);
    return Raw{static_cast<unsigned short>((bits >> 48 & Format::sign) | Format::infinity |
                                           Format::least_normal / 2 |
                                           bits << 12 >> (64 - FractionBits))};
  }

  FERRY_SIM_BOTH double wide() const { return Format::decode(__x); }

  FERRY_SIM_BOTH operator float() const {
    if (Format::bias == 127) return bit_cast<float>(unsigned{__x} << 16);
    return (__x & ~Format::sign) > Format::infinity ? bit_cast<float>(0x7fffffff)
                                                    : static_cast<float>(wide());
  }
  /// Converts directly to the small integers, which saturates. Going through a float would wrap
  /// round.
  template <class Small, class = std::enable_if_t<std::is_integral<Small>::value &&
                                                  sizeof(Small) < sizeof(int) &&
                                                  !std::is_same<Small, bool>::value>>
  FERRY_SIM_BOTH operator Small() const {
    return to_integer<Small>(Rounding::toward_zero);
  }
  FERRY_SIM_BOTH operator Raw() const { return {__x}; }
  FERRY_SIM_BOTH operator Raw() const volatile { return {__x}; }

  template <class Integer>
  FERRY_SIM_BOTH Integer to_integer(Rounding rounding) const {
    using Limits = std::numeric_limits<Integer>;
    const double whole = to_whole(wide(), rounding);
    if (whole >= static_cast<double>(Limits::max())) return Limits::max();
    if (whole <= static_cast<double>(Limits::min())) return Limits::min();
    return whole == whole ? static_cast<Integer>(whole) : static_cast<Integer>(1ULL << 63);
  }

 protected:
  unsigned short __x;

 private:
  using Format = FloatFormat<15 - FractionBits, FractionBits>;

  FERRY_SIM_BOTH static unsigned short encode(double value, Rounding rounding) {
    return Format::encode(value, rounding);
  }
};

}  // namespace ferry_sim

#define FERRY_SIM_TO_NARROW(name, rounding, Half, From)          \
  FERRY_SIM_BOTH inline Half name(From x) {                      \
    return Half::rounded(ferry_sim::sticky_double(x), rounding); \
  }
#define FERRY_SIM_FROM_NARROW(name, rounding, Half, Integer) \
  FERRY_SIM_BOTH inline Integer name(Half x) { return x.to_integer<Integer>(rounding); }
#define FERRY_SIM_NARROW_AND_INTEGER(Half, word, name, Integer)                   \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_FROM_NARROW, __##word##2##name, Half, Integer) \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_TO_NARROW, __##name##2##word, Half, Integer)
#define FERRY_SIM_GIVES(Result, name, parameters, ...) \
  FERRY_SIM_BOTH inline Result name parameters { return __VA_ARGS__; }

// Defines the types Half and Half2, and their conversions, which have `word` in their names.
#define FERRY_SIM_NARROW_TYPES(Half, word, fraction_bits)                                      \
  struct Half##_raw {                                                                          \
    unsigned short x;                                                                          \
  };                                                                                           \
  struct alignas(4) Half##2_raw { unsigned short x, y; };                                      \
  struct Half : ferry_sim::Narrow<Half, Half##_raw, fraction_bits> {                           \
    using Narrow::Narrow;                                                                      \
    template <class = void>                                                                    \
    FERRY_SIM_BOTH void operator=(Half##_raw raw) volatile {                                   \
      __x = raw.x;                                                                             \
    }                                                                                          \
  };                                                                                           \
  struct alignas(4) Half##2 {                                                                  \
    Half##2() = default;                                                                       \
    constexpr Half##2(const Half& low, const Half& high) : x(low), y(high) {}                  \
    constexpr Half##2(const Half##2_raw & raw) : x(Half##_raw{raw.x}), y(Half##_raw{raw.y}) {} \
    FERRY_SIM_BOTH operator Half##2_raw() const {                                              \
      return ferry_sim::bit_cast<Half##2_raw>(*this);                                          \
    }                                                                                          \
    Half x, y;                                                                                 \
  };                                                                                           \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_TO_NARROW, __float2##word, Half, float)                     \
  FERRY_SIM_NARROW_AND_INTEGER(Half, word, short, short)                                       \
  FERRY_SIM_NARROW_AND_INTEGER(Half, word, ushort, unsigned short)                             \
  FERRY_SIM_NARROW_AND_INTEGER(Half, word, int, int)                                           \
  FERRY_SIM_NARROW_AND_INTEGER(Half, word, uint, unsigned)                                     \
  FERRY_SIM_NARROW_AND_INTEGER(Half, word, ll, long long)                                      \
  FERRY_SIM_NARROW_AND_INTEGER(Half, word, ull, unsigned long long)                            \
  FERRY_SIM_GIVES(signed char, __##word##2char_rz, (Half x), x)                                \
  FERRY_SIM_GIVES(unsigned char, __##word##2uchar_rz, (Half x), x)                             \
  FERRY_SIM_GIVES(Half, __float2##word, (float x), x)                                          \
  FERRY_SIM_GIVES(Half, __double2##word, (double x), Half::from_double(x))                     \
  FERRY_SIM_GIVES(float, __##word##2float, (Half x), x)                                        \
  FERRY_SIM_GIVES(short, __##word##_as_short, (Half x), ferry_sim::bit_cast<short>(x))         \
  FERRY_SIM_GIVES(unsigned short, __##word##_as_ushort, (Half x), __##word##_as_short(x))      \
  FERRY_SIM_GIVES(Half, __short_as_##word, (short x), ferry_sim::bit_cast<Half>(x))            \
  FERRY_SIM_GIVES(Half, __ushort_as_##word, (unsigned short x), Half##_raw{x})                 \
  FERRY_SIM_GIVES(Half##2, make_##word##2, (Half x, Half y), {x, y})                           \
  FERRY_SIM_GIVES(Half##2, __halves2##word##2, (Half x, Half y), {x, y})                       \
  FERRY_SIM_GIVES(Half##2, __floats2##word##2_rn, (float x, float y), {x, y})                  \
  FERRY_SIM_GIVES(Half##2, __float2##word##2_rn, (float x), {x, x})                            \
  FERRY_SIM_GIVES(Half##2, __float22##word##2_rn, (float2 v), {v.x, v.y})                      \
  FERRY_SIM_GIVES(Half##2, __##word##2##word##2, (Half x), {x, x})                             \
  FERRY_SIM_GIVES(float2, __##word##22float2, (Half##2 v), {v.x, v.y})                         \
  FERRY_SIM_GIVES(float, __low2float, (Half##2 v), v.x)                                        \
  FERRY_SIM_GIVES(float, __high2float, (Half##2 v), v.y)                                       \
  FERRY_SIM_GIVES(Half, __low2##word, (Half##2 v), v.x)                                        \
  FERRY_SIM_GIVES(Half, __high2##word, (Half##2 v), v.y)                                       \
  FERRY_SIM_GIVES(Half##2, __low2##word##2, (Half##2 v), {v.x, v.x})                           \
  FERRY_SIM_GIVES(Half##2, __high2##word##2, (Half##2 v), {v.y, v.y})                          \
  FERRY_SIM_GIVES(Half##2, __lowhigh2highlow, (Half##2 v), {v.y, v.x})                         \
  FERRY_SIM_GIVES(Half##2, __lows2##word##2, (Half##2 a, Half##2 b), {a.x, b.x})               \
  FERRY_SIM_GIVES(Half##2, __highs2##word##2, (Half##2 a, Half##2 b), {a.y, b.y})
