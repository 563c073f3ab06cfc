// The intrinsics that work on each byte or each half of a word, and those for dynamic programming.
#pragma once

#include <ferry_sim/bits.h>
#include <ferry_sim/vectors.h>

#include <limits>

namespace ferry_sim {

/// Returns lane i of a word that packs one or more values of type Lane.
template <class Lane>
FERRY_SIM_BOTH long long lane_of(unsigned word, unsigned i) {
  return static_cast<Lane>(word >> i * 8 * sizeof(Lane));
}

template <class Lane, class Operation>
FERRY_SIM_BOTH unsigned lanewise(unsigned a, unsigned b, unsigned c, Operation operation) {
  constexpr unsigned bits = 8 * sizeof(Lane);
  unsigned word = 0;
  for (unsigned i = 0; i < 32 / bits; ++i) {
    const long long value =
        operation(lane_of<Lane>(a, i), lane_of<Lane>(b, i), lane_of<Lane>(c, i));
    word |= static_cast<unsigned>(value & ((1LL << bits) - 1)) << i * bits;
  }
  return word;
}

FERRY_SIM_BOTH inline long long least(long long a, long long b) { return b < a ? b : a; }
FERRY_SIM_BOTH inline long long greatest(long long a, long long b) { return a < b ? b : a; }

template <class Lane>
FERRY_SIM_BOTH long long saturated(long long x) {
  return least(greatest(x, std::numeric_limits<Lane>::min()), std::numeric_limits<Lane>::max());
}

/// Adds to `sum` the dot product of the lanes of `a` with as many bytes of `b`, starting at byte
/// `first`.
template <class Lane, class Byte>
__device__ unsigned dot(unsigned a, unsigned b, unsigned sum, unsigned first = 0) {
  for (unsigned i = 0; i < 4 / sizeof(Lane); ++i)
    sum += lane_of<Lane>(a, i) * lane_of<Byte>(b, first + i);
  return sum;
}

template <class Lane>
__device__ unsigned sum_of_differences(unsigned a, unsigned b) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 4 / sizeof(Lane); ++i)
    sum += __builtin_llabs(lane_of<Lane>(a, i) - lane_of<Lane>(b, i));
  return sum;
}

}  // namespace ferry_sim

#define FERRY_SIM_DOTS(Word, Half, Byte, Halves, Bytes)                                \
  __device__ inline Word __dp4a(Word a, Word b, Word sum) {                            \
    return ferry_sim::dot<Byte, Byte>(a, b, sum);                                      \
  }                                                                                    \
  __device__ inline Word __dp2a_lo(Word a, Word b, Word sum) {                         \
    return ferry_sim::dot<Half, Byte>(a, b, sum);                                      \
  }                                                                                    \
  __device__ inline Word __dp2a_hi(Word a, Word b, Word sum) {                         \
    return ferry_sim::dot<Half, Byte>(a, b, sum, 2);                                   \
  }                                                                                    \
  __device__ inline Word __dp4a(Bytes a, Bytes b, Word sum) {                          \
    return __dp4a(ferry_sim::bit_cast<Word>(a), ferry_sim::bit_cast<Word>(b), sum);    \
  }                                                                                    \
  __device__ inline Word __dp2a_lo(Halves a, Bytes b, Word sum) {                      \
    return __dp2a_lo(ferry_sim::bit_cast<Word>(a), ferry_sim::bit_cast<Word>(b), sum); \
  }                                                                                    \
  __device__ inline Word __dp2a_hi(Halves a, Bytes b, Word sum) {                      \
    return __dp2a_hi(ferry_sim::bit_cast<Word>(a), ferry_sim::bit_cast<Word>(b), sum); \
  }
FERRY_SIM_DOTS(int, short, signed char, short2, char4)
FERRY_SIM_DOTS(unsigned, unsigned short, unsigned char, ushort2, uchar4)

// These are templates only so that they cost nothing to compile until they are used. `expression`
// computes one lane of the result from a, b and c, the operands' lanes.
#define FERRY_SIM_LANEWISE(Word, name, Type, parameters, x, y, z, expression)                    \
  template <class Lane = Type>                                                                   \
  FERRY_SIM_BOTH Word name parameters {                                                          \
    using namespace ferry_sim;                                                                   \
    return lanewise<Lane>(                                                                       \
        x, y, z, [](long long a, long long b, long long c) -> long long { return expression; }); \
  }
#define FERRY_SIM_OF_ONE(name, Type, expression) \
  FERRY_SIM_LANEWISE(unsigned, name, Type, (unsigned x), x, 0, 0, expression)
#define FERRY_SIM_OF_TWO(name, Type, expression) \
  FERRY_SIM_LANEWISE(unsigned, name, Type, (unsigned x, unsigned y), x, y, 0, expression)
#define FERRY_SIM_COMPARE_LANES(name, Type, op)   \
  FERRY_SIM_OF_TWO(__vcmp##name, Type, -(a op b)) \
  FERRY_SIM_OF_TWO(__vset##name, Type, a op b)

#define FERRY_SIM_PACKED_BY_SIGN(suffix, Type)                        \
  FERRY_SIM_OF_TWO(__vmin##suffix, Type, least(a, b))                 \
  FERRY_SIM_OF_TWO(__vmax##suffix, Type, greatest(a, b))              \
  FERRY_SIM_OF_TWO(__vabsdiff##suffix, Type, __builtin_llabs(a - b))  \
  FERRY_SIM_OF_TWO(__vavg##suffix, Type, (a + b + (a + b >= 0)) >> 1) \
  FERRY_SIM_COMPARE_LANES(lt##suffix, Type, <)                        \
  FERRY_SIM_COMPARE_LANES(le##suffix, Type, <=)                       \
  FERRY_SIM_COMPARE_LANES(gt##suffix, Type, >)                        \
  FERRY_SIM_COMPARE_LANES(ge##suffix, Type, >=)                       \
  template <class Lane = Type>                                        \
  __device__ unsigned __vsad##suffix(unsigned x, unsigned y) {        \
    return ferry_sim::sum_of_differences<Lane>(x, y);                 \
  }
#define FERRY_SIM_PACKED_BY_COUNT(n, Signed, Unsigned)                       \
  FERRY_SIM_OF_ONE(__vabs##n, Signed, __builtin_llabs(a))                    \
  FERRY_SIM_OF_ONE(__vabsss##n, Signed, saturated<Lane>(__builtin_llabs(a))) \
  FERRY_SIM_OF_ONE(__vneg##n, Signed, -a)                                    \
  FERRY_SIM_OF_ONE(__vnegss##n, Signed, saturated<Lane>(-a))                 \
  FERRY_SIM_OF_TWO(__vadd##n, Unsigned, a + b)                               \
  FERRY_SIM_OF_TWO(__vsub##n, Unsigned, a - b)                               \
  FERRY_SIM_OF_TWO(__vhaddu##n, Unsigned, (a + b) / 2)                       \
  FERRY_SIM_OF_TWO(__vaddss##n, Signed, saturated<Lane>(a + b))              \
  FERRY_SIM_OF_TWO(__vaddus##n, Unsigned, saturated<Lane>(a + b))            \
  FERRY_SIM_OF_TWO(__vsubss##n, Signed, saturated<Lane>(a - b))              \
  FERRY_SIM_OF_TWO(__vsubus##n, Unsigned, saturated<Lane>(a - b))            \
  FERRY_SIM_COMPARE_LANES(eq##n, Unsigned, ==)                               \
  FERRY_SIM_COMPARE_LANES(ne##n, Unsigned, !=)                               \
  FERRY_SIM_PACKED_BY_SIGN(s##n, Signed)                                     \
  FERRY_SIM_PACKED_BY_SIGN(u##n, Unsigned)
FERRY_SIM_PACKED_BY_COUNT(4, signed char, unsigned char)
FERRY_SIM_PACKED_BY_COUNT(2, short, unsigned short)

#define FERRY_SIM_OF_THREE(Word, name, Type, expression) \
  FERRY_SIM_LANEWISE(Word, name, Type, (Word x, Word y, Word z), x, y, z, expression)
#define FERRY_SIM_EXTREME(name, pick, suffix, Word, Type)                     \
  FERRY_SIM_OF_THREE(Word, __vi##name##3_##suffix, Type, pick(pick(a, b), c)) \
  FERRY_SIM_OF_THREE(Word, __viadd##name##_##suffix, Type, pick(static_cast<Lane>(a + b), c))
#define FERRY_SIM_EXTREME_OR_ZERO(name, pick, suffix, Word, Type)                                 \
  FERRY_SIM_LANEWISE(Word, __vi##name##_##suffix##_relu, Type, (Word x, Word y), x, y, 0,         \
                     greatest(pick(a, b), 0))                                                     \
  FERRY_SIM_OF_THREE(Word, __vi##name##3_##suffix##_relu, Type, greatest(pick(pick(a, b), c), 0)) \
  FERRY_SIM_OF_THREE(Word, __viadd##name##_##suffix##_relu, Type,                                 \
                     greatest(pick(static_cast<Lane>(a + b), c), 0))
// These also say whether the first operand was the one taken.
#define FERRY_SIM_WHICH_OF_WORDS(name, op, suffix, Word)                              \
  FERRY_SIM_BOTH inline Word __vib##name##_##suffix(Word a, Word b, bool* is_first) { \
    *is_first = a op b;                                                               \
    return a op b ? a : b;                                                            \
  }
#define FERRY_SIM_WHICH_OF_HALVES(name, suffix, Half)                                          \
  FERRY_SIM_BOTH inline unsigned __vib##name##_##suffix(unsigned a, unsigned b, bool* in_high, \
                                                        bool* in_low) {                        \
    const unsigned high = __vib##name##_s32(Half(a >> 16), Half(b >> 16), in_high);            \
    return high << 16 | (__vib##name##_s32(Half(a), Half(b), in_low) & 0xffff);                \
  }
#define FERRY_SIM_EXTREMES(name, pick, op)                       \
  FERRY_SIM_EXTREME(name, pick, s32, int, int)                   \
  FERRY_SIM_EXTREME(name, pick, u32, unsigned, unsigned)         \
  FERRY_SIM_EXTREME(name, pick, s16x2, unsigned, short)          \
  FERRY_SIM_EXTREME(name, pick, u16x2, unsigned, unsigned short) \
  FERRY_SIM_EXTREME_OR_ZERO(name, pick, s32, int, int)           \
  FERRY_SIM_EXTREME_OR_ZERO(name, pick, s16x2, unsigned, short)  \
  FERRY_SIM_WHICH_OF_WORDS(name, op, s32, int)                   \
  FERRY_SIM_WHICH_OF_WORDS(name, op, u32, unsigned)              \
  FERRY_SIM_WHICH_OF_HALVES(name, s16x2, short)                  \
  FERRY_SIM_WHICH_OF_HALVES(name, u16x2, (unsigned short))
FERRY_SIM_EXTREMES(min, least, <=)
FERRY_SIM_EXTREMES(max, greatest, >=)
