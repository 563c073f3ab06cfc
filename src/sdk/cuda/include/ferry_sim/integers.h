// The integer intrinsics.
#pragma once

#include <ferry_sim/keywords.h>

__device__ inline int __popc(unsigned x) { return __builtin_popcount(x); }
__device__ inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__device__ inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__device__ inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__device__ inline int __ffs(int x) { return __builtin_ffs(x); }
__device__ inline int __ffsll(long long x) { return __builtin_ffsll(x); }

__device__ inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
  return __builtin_bswap64(x);
}
__device__ inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }

namespace ferry_sim {

__device__ inline unsigned long long joined(unsigned low, unsigned high) {
  return 1ULL * high << 32 | low;
}

}  // namespace ferry_sim

__device__ inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  unsigned word = 0;
  for (int i = 0; i < 4; ++i) {
    word |= (ferry_sim::joined(low, high) >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
  }
  return word;
}

__device__ inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return ferry_sim::joined(low, high) << (shift < 32 ? shift : 32) >> 32;
}
__device__ inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return ferry_sim::joined(low, high) >> (shift < 32 ? shift : 32);
}
__device__ inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift % 32);
}
__device__ inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift % 32);
}

__device__ inline int __mul24(int a, int b) {
  return 1LL * (int(unsigned(a) << 8) >> 8) * (int(unsigned(b) << 8) >> 8);
}
__device__ inline unsigned __umul24(unsigned a, unsigned b) {
  return (a & 0xffffff) * (b & 0xffffff);
}
__device__ inline int __mulhi(int a, int b) { return 1LL * a * b >> 32; }
__device__ inline unsigned __umulhi(unsigned a, unsigned b) { return 1ULL * a * b >> 32; }
__device__ inline long long __mul64hi(long long a, long long b) { return __int128_t{a} * b >> 64; }
__device__ inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return __uint128_t{a} * b >> 64;
}
__device__ inline unsigned __sad(int a, int b, unsigned sum) {
  return __builtin_llabs(1LL * a - b) + sum;
}
__device__ inline unsigned __usad(unsigned a, unsigned b, unsigned sum) {
  return (a < b ? b - a : a - b) + sum;
}
__device__ inline int __hadd(int a, int b) { return (1LL * a + b) >> 1; }
__device__ inline int __rhadd(int a, int b) { return (1LL * a + b + 1) >> 1; }
__device__ inline unsigned __uhadd(unsigned a, unsigned b) { return (1ULL * a + b) >> 1; }
__device__ inline unsigned __urhadd(unsigned a, unsigned b) { return (1ULL * a + b + 1) >> 1; }

/// Returns the position of the `offset`th set bit, counting up from `base`, or down if `offset` is
/// negative.
__device__ inline unsigned __fns(unsigned mask, unsigned base, int offset) {
  unsigned place;
  asm("fns.b32 %0, %1, %2, %3;" : "=r"(place) : "r"(mask), "r"(base), "r"(offset));
  return place;
}

FERRY_SIM_BOTH inline unsigned short __nv_bswap16(unsigned short x) { return __builtin_bswap16(x); }
FERRY_SIM_BOTH inline unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
FERRY_SIM_BOTH inline unsigned long long __nv_bswap64(unsigned long long x) {
  return __builtin_bswap64(x);
}

#define FERRY_SIM_MIN_MAX(prefix, Result, A, B)                     \
  FERRY_SIM_BOTH inline Result prefix##min(A a, B b) {              \
    return static_cast<Result>(b) < static_cast<Result>(a) ? b : a; \
  }                                                                 \
  FERRY_SIM_BOTH inline Result prefix##max(A a, B b) {              \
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
