// Floats of 16 bits, and pairs of them. Each operation is done in double and rounded once.
#pragma once

#include <ferry_sim/atomics.h>
#include <ferry_sim/keywords.h>
#include <ferry_sim/rounding.h>
#include <ferry_sim/vectors.h>

#include <type_traits>

// The functions of one argument: X(what follows h or h2, its value).
// clang-format off
#define FERRY_SIM_NARROW_FUNCTIONS(X)                                                     \
  X(sqrt, sqrt(x))  X(rsqrt, 1 / sqrt(x))  X(rcp, 1 / x)       X(tanh, tanh(x))           \
  X(exp, exp(x))    X(exp2, exp2(x))       X(exp10, exp10(x))  X(sin, sin(x))             \
  X(log, log(x))    X(log2, log2(x))       X(log10, log10(x))  X(cos, cos(x))             \
  X(ceil, ceil(x))  X(floor, floor(x))     X(trunc, trunc(x))  X(rint, rint(x))
// clang-format on
#define FERRY_SIM_NARROW_OPERATORS(X) X(add, +) X(sub, -) X(mul, *) X(div, /)
#define FERRY_SIM_NARROW_COMPARISONS(X) X(eq, ==) X(ne, !=) X(lt, <) X(le, <=) X(gt, >) X(ge, >=)

namespace ferry_sim {

template <class Self, int FractionBits>
class Narrow {
 public:
  Narrow() = default;
  template <class Value, class = std::enable_if_t<std::is_arithmetic<Value>::value>>
  Narrow(Value value) : bits_(encode<FE_TONEAREST>(value)) {}

  template <int Mode>
  static Self rounded(double value) {
    return bit_cast<Self>(encode<Mode>(value));
  }

  operator float() const {
    const int exponent = (bits_ & ~sign) >> FractionBits;
    const unsigned fraction = bits_ & (one - 1);
    const float size = (bits_ & infinity) == infinity ? (fraction ? NAN : INFINITY)
                       : exponent == 0                ? fraction * power(1 - bias - FractionBits)
                                       : (one | fraction) * power(exponent - bias - FractionBits);
    return bits_ & sign ? -size : size;
  }

#define FERRY_SIM_DEFINE(name, op)                                       \
  friend Self operator op(Self a, Self b) { return wide(a) op wide(b); } \
  friend Self& operator op##=(Self& a, Self b) { return a = a op b; }    \
  friend Self __h##name(Self a, Self b) { return a op b; }               \
  friend Self __h##name##_rn(Self a, Self b) { return a op b; }          \
  friend Self __h##name##_sat(Self a, Self b) { return fmin(fmax(wide(a op b), 0), 1); }
  FERRY_SIM_NARROW_OPERATORS(FERRY_SIM_DEFINE)
#undef FERRY_SIM_DEFINE
#define FERRY_SIM_DEFINE(name, op)                                                           \
  friend bool operator op(Self a, Self b) { return wide(a) op wide(b); }                     \
  friend bool __h##name(Self a, Self b) { return a op b && !isunordered(wide(a), wide(b)); } \
  friend bool __h##name##u(Self a, Self b) { return a op b || isunordered(wide(a), wide(b)); }
  FERRY_SIM_NARROW_COMPARISONS(FERRY_SIM_DEFINE)
#undef FERRY_SIM_DEFINE
#define FERRY_SIM_DEFINE(name, expression) \
  friend Self h##name(Self a) {            \
    const double x = a;                    \
    return expression;                     \
  }
  FERRY_SIM_NARROW_FUNCTIONS(FERRY_SIM_DEFINE)
#undef FERRY_SIM_DEFINE

  friend Self operator+(Self a) { return a; }
  friend Self operator-(Self a) { return -wide(a); }
  friend Self& operator++(Self& a) { return a += Self(1); }
  friend Self& operator--(Self& a) { return a -= Self(1); }
  friend Self __hneg(Self a) { return -a; }
  friend Self __habs(Self a) { return fabs(wide(a)); }
  friend Self __hfma(Self a, Self b, Self c) { return fma(wide(a), wide(b), wide(c)); }
  friend Self __hmin(Self a, Self b) { return fmin(wide(a), wide(b)); }
  friend Self __hmax(Self a, Self b) { return fmax(wide(a), wide(b)); }
  friend bool __hisnan(Self a) { return isnan(wide(a)); }
  friend int __hisinf(Self a) { return !isinf(wide(a)) ? 0 : wide(a) < 0 ? -1 : 1; }
  friend Self atomicAdd(Self* address, Self value) {
    return atomically(address, [value](Self old) { return old + value; });
  }

 private:
  static constexpr unsigned sign = 0x8000;
  static constexpr unsigned one = 1U << FractionBits;
  static constexpr unsigned infinity = sign - one;
  static constexpr int bias = (infinity >> FractionBits) / 2;

  static double wide(Self a) { return a; }
  static double power(int exponent) { return bit_cast<double>((1023ULL + exponent) << 52); }

  template <int Mode>
  static unsigned short encode(double value) {
    if (isnan(value)) return sign - 1;
    const unsigned negative = signbit(value) ? sign : 0;
    if (isinf(value)) return negative | infinity;
    int exponent = static_cast<int>(bit_cast<unsigned long long>(value) >> 52 & 0x7ff) - 1023;
    exponent = exponent < 1 - bias ? 1 - bias : exponent > bias ? bias : exponent;
    // A significand that rounds up to two carries into the exponent by itself.
    const double bits =
        (exponent + bias - 1) * one + fabs(to_whole<Mode>(value * power(FractionBits - exponent)));
    const bool may_overflow = Mode == FE_TONEAREST || Mode == (negative ? FE_DOWNWARD : FE_UPWARD);
    return negative | static_cast<unsigned>(fmin(bits, may_overflow ? infinity : infinity - 1));
  }

  unsigned short bits_;
};

template <class Self, class Half>
struct alignas(4) NarrowPair {
  Half x, y;

  NarrowPair() = default;
  NarrowPair(Half low, Half high) : x(low), y(high) {}

#define FERRY_SIM_DEFINE(name, op)                                             \
  friend Self operator op(Self a, Self b) { return {a.x op b.x, a.y op b.y}; } \
  friend Self& operator op##=(Self& a, Self b) { return a = a op b; }          \
  friend Self __h##name##2(Self a, Self b) { return a op b; }                  \
  friend Self __h##name##2_rn(Self a, Self b) { return a op b; }
  FERRY_SIM_NARROW_OPERATORS(FERRY_SIM_DEFINE)
#undef FERRY_SIM_DEFINE
#define FERRY_SIM_DEFINE(name, op)                                                                \
  friend bool operator op(Self a, Self b) { return a.x op b.x && a.y op b.y; }                    \
  friend Self __h##name##2(Self a, Self b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; } \
  friend bool __hb##name##2(Self a, Self b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
  FERRY_SIM_NARROW_COMPARISONS(FERRY_SIM_DEFINE)
#undef FERRY_SIM_DEFINE
#define FERRY_SIM_DEFINE(name, expression) \
  friend Self h2##name(Self a) { return {h##name(a.x), h##name(a.y)}; }
  FERRY_SIM_NARROW_FUNCTIONS(FERRY_SIM_DEFINE)
#undef FERRY_SIM_DEFINE

  friend Self operator-(Self a) { return {-a.x, -a.y}; }
  friend Self __h2div(Self a, Self b) { return a / b; }
  friend Self __hneg2(Self a) { return -a; }
  friend Self __habs2(Self a) { return {__habs(a.x), __habs(a.y)}; }
  friend Self __hfma2(Self a, Self b, Self c) {
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
  }
  friend Self __hmin2(Self a, Self b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; }
  friend Self __hmax2(Self a, Self b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; }
  friend Self __lowhigh2highlow(Self a) { return {a.y, a.x}; }
  friend float __low2float(Self a) { return a.x; }
  friend float __high2float(Self a) { return a.y; }
  friend Self atomicAdd(Self* address, Self value) {
    return atomically(address, [value](Self old) { return old + value; });
  }
};

}  // namespace ferry_sim

#define FERRY_SIM_TO_NARROW(name, mode, Half, From) \
  template <int Mode = mode>                        \
  Half name(From x) {                               \
    return Half::rounded<Mode>(x);                  \
  }
#define FERRY_SIM_NARROW_AND_INTEGER(Half, word, name, Integer)                  \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_TO_INTEGER, __##word##2##name, Integer, Half) \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_TO_NARROW, __##name##2##word, Half, Integer)

// Defines the types Half and Half2, and their conversions, which have `word` in their names.
#define FERRY_SIM_NARROW(Half, word, fraction_bits)                                         \
  struct Half : ferry_sim::Narrow<Half, fraction_bits> {                                    \
    using Narrow::Narrow;                                                                   \
  };                                                                                        \
  struct Half##2 : ferry_sim::NarrowPair<Half##2, Half> { using NarrowPair::NarrowPair; };  \
  FERRY_SIM_IN_EACH_MODE(FERRY_SIM_TO_NARROW, __float2##word, Half, float)                  \
  FERRY_SIM_NARROW_AND_INTEGER(Half, word, short, short)                                    \
  FERRY_SIM_NARROW_AND_INTEGER(Half, word, ushort, unsigned short)                          \
  FERRY_SIM_NARROW_AND_INTEGER(Half, word, int, int)                                        \
  FERRY_SIM_NARROW_AND_INTEGER(Half, word, uint, unsigned)                                  \
  FERRY_SIM_NARROW_AND_INTEGER(Half, word, ll, long long)                                   \
  FERRY_SIM_NARROW_AND_INTEGER(Half, word, ull, unsigned long long)                         \
  inline Half __float2##word(float x) { return x; }                                         \
  inline Half __double2##word(double x) { return x; }                                       \
  inline float __##word##2float(Half x) { return x; }                                       \
  inline short __##word##_as_short(Half x) { return ferry_sim::bit_cast<short>(x); }        \
  inline unsigned short __##word##_as_ushort(Half x) { return __##word##_as_short(x); }     \
  inline Half __short_as_##word(short x) { return ferry_sim::bit_cast<Half>(x); }           \
  inline Half __ushort_as_##word(unsigned short x) { return ferry_sim::bit_cast<Half>(x); } \
  inline Half##2 make_##word##2(Half x, Half y) { return {x, y}; }                          \
  inline Half##2 __halves2##word##2(Half x, Half y) { return {x, y}; }                      \
  inline Half##2 __floats2##word##2_rn(float x, float y) { return {x, y}; }                 \
  inline Half##2 __float2##word##2_rn(float x) { return {x, x}; }                           \
  inline Half##2 __float22##word##2_rn(float2 v) { return {v.x, v.y}; }                     \
  inline Half##2 __##word##2##word##2(Half x) { return {x, x}; }                            \
  inline float2 __##word##22float2(Half##2 v) { return {v.x, v.y}; }                        \
  inline Half __low2##word(Half##2 v) { return v.x; }                                       \
  inline Half __high2##word(Half##2 v) { return v.y; }                                      \
  inline Half##2 __low2##word##2(Half##2 v) { return {v.x, v.x}; }                          \
  inline Half##2 __high2##word##2(Half##2 v) { return {v.y, v.y}; }                         \
  inline Half##2 __lows2##word##2(Half##2 a, Half##2 b) { return {a.x, b.x}; }              \
  inline Half##2 __highs2##word##2(Half##2 a, Half##2 b) { return {a.y, b.y}; }
