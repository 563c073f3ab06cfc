// Each intrinsic whose result is exact, and each cast, over edge values.
#include <string>

#include "edges.h"

#define ONE(T, name) DIGEST(T, 1, name(a))
#define TWO(T, name) DIGEST(T, 2, name(a, b))
#define THREE(T, name) DIGEST(T, 3, name(a, b, c))
#define MODES(X, T, name) X(T, name##_rn) X(T, name##_rz) X(T, name##_ru) X(T, name##_rd)

// clang-format off
#define CASTS(T)                                                                                   \
  ONE(T, int) ONE(T, unsigned) ONE(T, short) ONE(T, (unsigned short)) ONE(T, (signed char))        \
  ONE(T, (unsigned char)) ONE(T, (long long)) ONE(T, Bits) ONE(T, float)
#define WITH_INTEGERS(T, word)                                                                     \
  MODES(ONE, T, __##word##2int) MODES(ONE, T, __##word##2uint)                                     \
  MODES(ONE, T, __##word##2ll) MODES(ONE, T, __##word##2ull)                                       \
  MODES(ONE, long long, __ll2##word) MODES(ONE, Bits, __ull2##word)
#define REALS(T, letter, f)                                                                        \
  CASTS(T) WITH_INTEGERS(T, T)                                                                     \
  MODES(TWO, T, __##letter##add) MODES(TWO, T, __##letter##sub) MODES(TWO, T, __##letter##mul)     \
  MODES(TWO, T, __##letter##div) MODES(ONE, T, __##letter##rcp) MODES(ONE, T, __##letter##sqrt)    \
  MODES(THREE, T, __fma##f) THREE(T, fma) TWO(T, fmin) TWO(T, fmax) TWO(T, fmod) TWO(T, fdim)      \
  TWO(T, remainder) TWO(T, copysign) ONE(T, sqrt) ONE(T, fabs) ONE(T, floor) ONE(T, ceil)          \
  ONE(T, trunc) ONE(T, round) ONE(T, rint) ONE(T, llrint) ONE(T, llround) ONE(T, ilogb)            \
  ONE(T, logb) ONE(T, -) DIGEST(T, 3, a * b + c) DIGEST(T, 3, c - a * b) DIGEST(T, 2, a / b)       \
  DIGEST(T, 2, ldexp(a, int(b)))
#define TESTS(T, name) TWO(T, __h##name) TWO(T, __h##name##u) TWO(T##2, __h##name##2)              \
  TWO(T##2, __hb##name##u2) TWO(T##2, __h##name##2_mask)
#define NARROW(T, word)                                                                            \
  CASTS(T) WITH_INTEGERS(T, word) MODES(ONE, float, __float2##word) MODES(ONE, int, __int2##word)  \
  MODES(ONE, T, __##word##2short) ONE(double, __double2##word) ONE(T, __##word##2uchar_rz)         \
  TWO(T, ::__hadd) TWO(T, __hsub) TWO(T, __hmul) TWO(T, __hdiv) TWO(T, __hadd_sat)                 \
  TWO(T, __hmul_sat) TWO(T, __hmin) TWO(T, __hmax) TWO(T, __hmin_nan) TWO(T, __hmax_nan)           \
  THREE(T, __hfma) THREE(T, __hfma_sat) THREE(T, __hfma_relu) ONE(T, __hneg) ONE(T, __habs)        \
  ONE(T, __hisnan) ONE(T, __hisinf) ONE(T, hceil) ONE(T, hfloor) ONE(T, hrint) ONE(T, htrunc)      \
  ONE(T, ++) TWO(T##2, __hadd2) TWO(T##2, __hmax2) THREE(T##2, __hfma2) THREE(T##2, __hcmadd)      \
  TESTS(T, eq) TESTS(T, ne) TESTS(T, le) DIGEST(T, 2, a != b) DIGEST(T##2, 2, a != b)
#define LANES(n)                                                                                   \
  ONE(int, __vabs##n) ONE(int, __vabsss##n) ONE(int, __vneg##n) ONE(int, __vnegss##n)              \
  TWO(int, __vadd##n) TWO(int, __vsub##n) TWO(int, __vaddss##n) TWO(int, __vaddus##n)              \
  TWO(int, __vsubss##n) TWO(int, __vsubus##n) TWO(int, __vavgs##n) TWO(int, __vavgu##n)            \
  TWO(int, __vhaddu##n) TWO(int, __vmins##n) TWO(int, __vmaxu##n) TWO(int, __vabsdiffs##n)         \
  TWO(int, __vcmpeq##n) TWO(int, __vcmplts##n) TWO(int, __vsetgeu##n) TWO(int, __vsetne##n)        \
  TWO(int, __vsads##n) TWO(int, __vsadu##n)
#define OPERATORS(T) DIGEST(T, 2, a / b) DIGEST(T, 2, a % b) DIGEST(T, 2, a << b) DIGEST(T, 2, a >> b)

void reals() {
  REALS(float, f, f) REALS(double, d, )
  MODES(ONE, double, __double2float) MODES(ONE, int, __int2float) MODES(ONE, unsigned, __uint2float)
  ONE(float, __saturatef) ONE(float, __frsqrt_rn)
}

void narrow() {
  NARROW(__half, half) NARROW(__nv_bfloat16, bfloat16)
  ONE(__nv_bfloat16, __half) ONE(__half, __nv_bfloat16)
}

void integers() {
  OPERATORS(int) OPERATORS(unsigned) OPERATORS(long long) OPERATORS(Bits)
  ONE(int, __popc) ONE(int, __clz) ONE(int, __ffs) ONE(int, __brev) ONE(int, abs)
  ONE(long long, __popcll) ONE(long long, __clzll) ONE(long long, __ffsll) ONE(Bits, __brevll)
  TWO(int, __mul24) TWO(int, __umul24) TWO(int, __mulhi) TWO(int, __umulhi) TWO(int, __hadd)
  TWO(int, __rhadd) TWO(int, __uhadd) TWO(int, __urhadd) TWO(long long, __mul64hi) TWO(Bits, __umul64hi)
  THREE(int, __byte_perm) THREE(int, __sad) THREE(int, __usad) THREE(int, __funnelshift_l)
  THREE(int, __funnelshift_lc) THREE(int, __funnelshift_r) THREE(int, __funnelshift_rc)
  THREE(int, __dp4a) THREE(unsigned, __dp4a) THREE(int, __dp2a_lo) THREE(unsigned, __dp2a_hi)
  DIGEST(int, 3, __fns(a, b & 31, c % 5)) LANES(2) LANES(4)
  THREE(int, __vimax3_s32) THREE(int, __vimin3_u16x2) THREE(int, __vimax3_s16x2_relu)
  THREE(int, __viaddmin_s16x2) THREE(int, __viaddmax_u32) THREE(int, __viaddmax_s16x2_relu)
  TWO(int, __vimin_s32_relu) TWO(int, __vimax_s16x2_relu)
}
// clang-format on

int main(int, char** argv) {
  prints_all = std::string(argv[1]) == "all";
  reals();
  narrow();
  integers();
}
