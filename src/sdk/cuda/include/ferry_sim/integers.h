// The integer intrinsics, those that work on the bytes and halves of a word too.
#pragma once

#include <limits>

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }

inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
  return __builtin_bswap64(x);
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }

namespace ferry_sim {

inline unsigned long long joined(unsigned low, unsigned high) { return 1ULL * high << 32 | low; }

/// Lane i of a word that holds several of type Lane.
template <class Lane>
int lane_of(unsigned word, unsigned i) {
  return static_cast<Lane>(word >> i * 8 * sizeof(Lane));
}

template <class Lane, class Operation>
unsigned lanewise(unsigned a, unsigned b, Operation operation) {
  constexpr unsigned bits = 8 * sizeof(Lane);
  unsigned word = 0;
  for (unsigned i = 0; i < 32 / bits; ++i) {
    word |= (operation(lane_of<Lane>(a, i), lane_of<Lane>(b, i)) & ((1U << bits) - 1)) << i * bits;
  }
  return word;
}

template <class Lane>
int saturated(int x) {
  using Limits = std::numeric_limits<Lane>;
  return x < Limits::min() ? Limits::min() : x > Limits::max() ? Limits::max() : x;
}

template <class Lane>
unsigned dot(unsigned a, unsigned b, unsigned sum) {
  for (unsigned i = 0; i < 4; ++i) sum += lane_of<Lane>(a, i) * lane_of<Lane>(b, i);
  return sum;
}

template <class Lane>
unsigned sum_of_differences(unsigned a, unsigned b) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 4 / sizeof(Lane); ++i)
    sum += __builtin_abs(lane_of<Lane>(a, i) - lane_of<Lane>(b, i));
  return sum;
}

}  // namespace ferry_sim

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  unsigned word = 0;
  for (int i = 0; i < 4; ++i) {
    word |= (ferry_sim::joined(low, high) >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
  }
  return word;
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return ferry_sim::joined(low, high) << (shift < 32 ? shift : 32) >> 32;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return ferry_sim::joined(low, high) >> (shift < 32 ? shift : 32);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift % 32);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift % 32);
}

inline int __mul24(int a, int b) {
  return 1LL * (int(unsigned(a) << 8) >> 8) * (int(unsigned(b) << 8) >> 8);
}
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
inline int __mulhi(int a, int b) { return 1LL * a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return 1ULL * a * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return __int128_t{a} * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return __uint128_t{a} * b >> 64;
}
inline unsigned __sad(int a, int b, unsigned sum) { return __builtin_llabs(1LL * a - b) + sum; }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) {
  return (a < b ? b - a : a - b) + sum;
}
inline int __hadd(int a, int b) { return (1LL * a + b) >> 1; }
inline int __rhadd(int a, int b) { return (1LL * a + b + 1) >> 1; }
inline unsigned __uhadd(unsigned a, unsigned b) { return (1ULL * a + b) >> 1; }
inline unsigned __urhadd(unsigned a, unsigned b) { return (1ULL * a + b + 1) >> 1; }
inline int __dp4a(int a, int b, int sum) { return ferry_sim::dot<signed char>(a, b, sum); }
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  return ferry_sim::dot<unsigned char>(a, b, sum);
}

// Templates only so that they cost nothing to compile until they are used.
#define FERRY_SIM_PACKED(name, Type, expression)                                     \
  template <class Lane = Type>                                                       \
  unsigned name(unsigned x, unsigned y) {                                            \
    return ferry_sim::lanewise<Lane>(x, y, [](int a, int b) { return expression; }); \
  }
#define FERRY_SIM_PACKED_BY_SIGN(suffix, Type)                     \
  FERRY_SIM_PACKED(__vmin##suffix, Type, b < a ? b : a)            \
  FERRY_SIM_PACKED(__vmax##suffix, Type, a < b ? b : a)            \
  FERRY_SIM_PACKED(__vabsdiff##suffix, Type, __builtin_abs(a - b)) \
  FERRY_SIM_PACKED(__vcmplt##suffix, Type, -(a < b))               \
  FERRY_SIM_PACKED(__vcmple##suffix, Type, -(a <= b))              \
  FERRY_SIM_PACKED(__vcmpgt##suffix, Type, -(a > b))               \
  FERRY_SIM_PACKED(__vcmpge##suffix, Type, -(a >= b))              \
  template <class Lane = Type>                                     \
  unsigned __vsad##suffix(unsigned x, unsigned y) {                \
    return ferry_sim::sum_of_differences<Lane>(x, y);              \
  }
#define FERRY_SIM_PACKED_BY_COUNT(n, Signed, Unsigned)                       \
  FERRY_SIM_PACKED(__vadd##n, Unsigned, a + b)                               \
  FERRY_SIM_PACKED(__vsub##n, Unsigned, a - b)                               \
  FERRY_SIM_PACKED(__vcmpeq##n, Unsigned, -(a == b))                         \
  FERRY_SIM_PACKED(__vcmpne##n, Unsigned, -(a != b))                         \
  FERRY_SIM_PACKED(__vavgu##n, Unsigned, (a + b + 1) / 2)                    \
  FERRY_SIM_PACKED(__vaddss##n, Signed, ferry_sim::saturated<Lane>(a + b))   \
  FERRY_SIM_PACKED(__vaddus##n, Unsigned, ferry_sim::saturated<Lane>(a + b)) \
  FERRY_SIM_PACKED(__vsubss##n, Signed, ferry_sim::saturated<Lane>(a - b))   \
  FERRY_SIM_PACKED(__vsubus##n, Unsigned, ferry_sim::saturated<Lane>(a - b)) \
  FERRY_SIM_PACKED_BY_SIGN(s##n, Signed)                                     \
  FERRY_SIM_PACKED_BY_SIGN(u##n, Unsigned)
FERRY_SIM_PACKED_BY_COUNT(4, signed char, unsigned char)
FERRY_SIM_PACKED_BY_COUNT(2, short, unsigned short)

#define FERRY_SIM_MIN_MAX(prefix, Result, A, B)                     \
  inline Result prefix##min(A a, B b) {                             \
    return static_cast<Result>(b) < static_cast<Result>(a) ? b : a; \
  }                                                                 \
  inline Result prefix##max(A a, B b) {                             \
    return static_cast<Result>(a) < static_cast<Result>(b) ? b : a; \
  }
#define FERRY_SIM_MIN_MAX_BY_SIGN(T)                      \
  FERRY_SIM_MIN_MAX(, T, T, T)                            \
  FERRY_SIM_MIN_MAX(, unsigned T, unsigned T, unsigned T) \
  FERRY_SIM_MIN_MAX(, unsigned T, T, unsigned T)          \
  FERRY_SIM_MIN_MAX(, unsigned T, unsigned T, T)
FERRY_SIM_MIN_MAX_BY_SIGN(int)
FERRY_SIM_MIN_MAX_BY_SIGN(long)
FERRY_SIM_MIN_MAX_BY_SIGN(long long)
FERRY_SIM_MIN_MAX(u, unsigned, unsigned, unsigned)
FERRY_SIM_MIN_MAX(ll, long long, long long, long long)
FERRY_SIM_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long)
