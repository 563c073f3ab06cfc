// The C library for kernels, in which ferry_libc_NAME replaces NAME. It is linked into each module
// as LLVM bitcode before the other passes run, so it is checked and flushes subnormals just as its
// callers do.
//
// The host's math library picks its code by the processor, which changes the last bit of a result.
// SLEEF's "cinz" functions give the same bits everywhere. The host's functions are used only where
// the result is exact, and for the Bessel functions, which SLEEF lacks.
#include <ferry_sim/intrinsics.h>

#include <bit>
#include <cmath>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming,readability-redundant-casting,*-macro-parentheses)
#define FERRY_FROM_SLEEF(name, error, Real, letter, ...) \
  [[gnu::const]] Real name(__VA_ARGS__) __asm__("Sleef_cinz_" #name #letter "1_" #error "purec");
#define FERRY_UNARY(name, error)                   \
  FERRY_FROM_SLEEF(name, error, double, d, double) \
  FERRY_FROM_SLEEF(name, error, float, f, float)
#define FERRY_BINARY(name, error)                          \
  FERRY_FROM_SLEEF(name, error, double, d, double, double) \
  FERRY_FROM_SLEEF(name, error, float, f, float, float)

// clang-format off
namespace sleef {
FERRY_UNARY(sin, u10)   FERRY_UNARY(cos, u10)   FERRY_UNARY(tan, u10)   FERRY_UNARY(cbrt, u10)
FERRY_UNARY(asin, u10)  FERRY_UNARY(acos, u10)  FERRY_UNARY(atan, u10)  FERRY_BINARY(atan2, u10)
FERRY_UNARY(sinh, u10)  FERRY_UNARY(cosh, u10)  FERRY_UNARY(tanh, u10)  FERRY_BINARY(hypot, u05)
FERRY_UNARY(asinh, u10) FERRY_UNARY(acosh, u10) FERRY_UNARY(atanh, u10) FERRY_BINARY(pow, u10)
FERRY_UNARY(exp, u10)   FERRY_UNARY(exp2, u10)  FERRY_UNARY(exp10, u10) FERRY_UNARY(expm1, u10)
FERRY_UNARY(log, u10)   FERRY_UNARY(log2, u10)  FERRY_UNARY(log10, u10) FERRY_UNARY(log1p, u10)
FERRY_UNARY(erf, u10)   FERRY_UNARY(erfc, u15)  FERRY_UNARY(lgamma, u10) FERRY_UNARY(tgamma, u10)
}  // namespace sleef
// clang-format on

namespace {

/// The compiler treats this as arithmetic, so it gives NaNs their canonical form, and flushes
/// subnormals under -ftz.
float result(float x) { return __builtin_canonicalizef(x); }
/// Returns `y`, the result for the argument `x`, with a GPU's NaN: a NaN argument is passed on, and
/// a new NaN is x86's default one.
double result(double y, double x) {
  return y == y ? y : x != x ? x : std::bit_cast<double>(std::uint64_t{0xfff8} << 48);
}

float flush(float x) { return std::abs(x) < 0x1p-126F ? std::copysign(0.0F, x) : x; }

// SLEEF's versions of the functions below overflow before the true result does.
double half_of_exp(double x) {
  const double root = sleef::exp(x / 2);
  return root / 2 * root;
}
double log_of_twice(double x) { return sleef::log(x) + M_LN2; }
double wide_sinh(double x) {
  return std::abs(x) > 709 ? std::copysign(half_of_exp(std::abs(x)), x) : sleef::sinh(x);
}
double wide_cosh(double x) { return std::abs(x) > 709 ? half_of_exp(std::abs(x)) : sleef::cosh(x); }
double wide_asinh(double x) {
  return std::abs(x) > 1e150 ? std::copysign(log_of_twice(std::abs(x)), x) : sleef::asinh(x);
}
double wide_acosh(double x) { return x > 1e150 ? log_of_twice(x) : sleef::acosh(x); }
double wide_log1p(double x) { return x > 1e300 ? sleef::log(x) : sleef::log1p(x); }

template <class Real>
Real power(Real x, Real y) {
  return y == 2 ? x * x : sleef::pow(x, y);
}

/// Calls a function that returns a second result through a pointer, and gives it a local variable
/// for that. The store to `out` then happens in the kernel's own code, where the checker sees it.
template <class Out>
auto with_output(Out* out, auto function, auto... arguments) {
  Out own{};
  const auto value = function(arguments..., &own);
  *out = own;
  return value;
}

}  // namespace

extern "C" {
#pragma clang attribute push([[gnu::always_inline]], apply_to = function)

#define FERRY_OF_ONE(name, function, Working)                           \
  double ferry_libc_##name(double x) { return result(function(x), x); } \
  float ferry_libc_##name##f(float x) {                                 \
    return result(static_cast<float>(function(Working{result(x)})));    \
  }
#define FERRY_OF_TWO(name, function)                                                     \
  double ferry_libc_##name(double x, double y) { return result(function(x, y), x + y); } \
  float ferry_libc_##name##f(float x, float y) { return result(function(x, y)); }
#define FERRY_DIRECT(name) FERRY_OF_ONE(name, sleef::name, float)
#define FERRY_IN_DOUBLE(name, function) FERRY_OF_ONE(name, function, double)

// clang-format off
FERRY_DIRECT(sin)  FERRY_DIRECT(cos)  FERRY_DIRECT(tan)   FERRY_DIRECT(cbrt)  FERRY_DIRECT(erf)
FERRY_DIRECT(asin) FERRY_DIRECT(acos) FERRY_DIRECT(atan)  FERRY_DIRECT(tanh)  FERRY_DIRECT(atanh)
FERRY_DIRECT(exp)  FERRY_DIRECT(exp2) FERRY_DIRECT(exp10) FERRY_DIRECT(expm1)
FERRY_DIRECT(log)  FERRY_DIRECT(log2) FERRY_DIRECT(log10)

FERRY_IN_DOUBLE(sinh, wide_sinh)      FERRY_IN_DOUBLE(cosh, wide_cosh)
FERRY_IN_DOUBLE(asinh, wide_asinh)    FERRY_IN_DOUBLE(acosh, wide_acosh)
FERRY_IN_DOUBLE(log1p, wide_log1p)    FERRY_IN_DOUBLE(erfc, sleef::erfc)
FERRY_IN_DOUBLE(lgamma, sleef::lgamma) FERRY_IN_DOUBLE(tgamma, sleef::tgamma)
FERRY_IN_DOUBLE(j0, j0) FERRY_IN_DOUBLE(j1, j1) FERRY_IN_DOUBLE(y0, y0) FERRY_IN_DOUBLE(y1, y1)
FERRY_OF_ONE(sqrt, std::sqrt, float)  FERRY_OF_ONE(logb, std::logb, float)
FERRY_OF_ONE(rint, std::rint, float)  FERRY_OF_ONE(nearbyint, std::rint, float)

FERRY_OF_TWO(pow, power)              FERRY_OF_TWO(atan2, sleef::atan2)
FERRY_OF_TWO(hypot, sleef::hypot)     FERRY_OF_TWO(fdim, std::fdim)
FERRY_OF_TWO(fmod, std::fmod)         FERRY_OF_TWO(remainder, std::remainder)
FERRY_OF_TWO(nextafter, std::nextafter)
// clang-format on

#define FERRY_FOR_TYPE(Real, f)                                                             \
  Real ferry_libc_fma##f(Real a, Real b, Real c) { return std::fma(a, b, c); }              \
  Real ferry_libc_ldexp##f(Real x, int power) { return std::ldexp(x, power); }              \
  Real ferry_libc_scalbn##f(Real x, int power) { return std::scalbn(x, power); }            \
  Real ferry_libc_scalbln##f(Real x, long power) { return std::scalbln(x, power); }         \
  Real ferry_libc_jn##f(int order, Real x) { return order < 0 ? NAN : Real(jn(order, x)); } \
  Real ferry_libc_yn##f(int order, Real x) { return order < 0 ? NAN : Real(yn(order, x)); } \
  Real ferry_libc_nan##f(const char* payload) { return nan##f(payload); }                   \
  int ferry_libc_ilogb##f(Real x) { return x == 0 || x != x ? INT32_MIN : std::ilogb(x); }  \
  long ferry_libc_lrint##f(Real x) { return static_cast<long>(std::rint(x)); }              \
  long ferry_libc_llrint##f(Real x) { return static_cast<long>(std::rint(x)); }             \
  long ferry_libc_lround##f(Real x) { return static_cast<long>(std::round(x)); }            \
  long ferry_libc_llround##f(Real x) { return static_cast<long>(std::round(x)); }           \
  Real ferry_libc_frexp##f(Real x, int* power) { return with_output(power, frexp##f, x); }  \
  Real ferry_libc_modf##f(Real x, Real* whole) { return with_output(whole, modf##f, x); }   \
  Real ferry_libc_remquo##f(Real x, Real y, int* bits) {                                    \
    return with_output(bits, remquo##f, x, y);                                              \
  }                                                                                         \
  void ferry_libc_sincos##f(Real x, Real* sine, Real* cosine) {                             \
    *sine = ferry_libc_sin##f(x);                                                           \
    *cosine = ferry_libc_cos##f(x);                                                         \
  }
                                                                FERRY_FOR_TYPE(double, )
                                                                    FERRY_FOR_TYPE(float, f)

    // The fast intrinsics, which --use_fast_math also puts in place of NAME. They are more precise
    // than a GPU's, and have the same domains.

    float ferry_libc___expf(float x) {
  return ferry_libc_exp2f(x * float{M_LOG2Ef});
}
float ferry_libc___exp10f(float x) { return ferry_libc_exp2f(x * 3.321928095F); }
float ferry_libc___logf(float x) { return ferry_libc_logf(x); }
float ferry_libc___log2f(float x) { return ferry_libc_log2f(x); }
float ferry_libc___log10f(float x) { return ferry_libc_log10f(x); }
float ferry_libc___powf(float x, float y) {
  // The logarithm of the largest floats would round up to 128, and 2^128 is infinity.
  const float logarithm = ferry_libc___log2f(x);
  return ferry_libc_exp2f(y * (logarithm == 128 ? 0x1.fffffep6F : logarithm));
}
float ferry_libc___sinf(float x) { return ferry_libc_sinf(flush(x)); }
float ferry_libc___cosf(float x) { return ferry_libc_cosf(x); }
float ferry_libc___tanf(float x) { return ferry_libc_tanf(flush(x)); }
float ferry_libc___tanhf(float x) { return ferry_libc_tanhf(x); }
void ferry_libc___sincosf(float x, float* sine, float* cosine) {
  ferry_libc_sincosf(flush(x), sine, cosine);
}

int ferry_libc_abs(int x) {
  return static_cast<int>(x < 0 ? 0U - static_cast<unsigned>(x) : static_cast<unsigned>(x));
}
long ferry_libc_labs(long x) {
  return static_cast<long>(x < 0 ? 0UL - static_cast<unsigned long>(x)
                                 : static_cast<unsigned long>(x));
}
long ferry_libc_llabs(long x) { return ferry_libc_labs(x); }

void* ferry_libc_memcpy(void* to, const void* from, size_t bytes) {
  return __builtin_memmove(to, from, bytes);
}
void* ferry_libc_memset(void* to, int byte, size_t bytes) {
  return __builtin_memset(to, byte, bytes);
}
void* ferry_libc_malloc(size_t bytes) { return ferry_allocate(bytes); }
void ferry_libc_free(void* pointer) { ferry_release(pointer); }
long ferry_libc_clock() { return ferry_clock(); }

/// The lanes of a warp print one after another, and then go on together.
int ferry_libc_printf(const char* format, const void* arguments) {
  ferry_converge();
  return ferry_print(format, arguments);
}

void ferry_libc___assert_fail(const char* condition, const char* file, unsigned line, const char*) {
  ferry_fail_assertion(condition, file, line);
}
void ferry_libc___cxa_pure_virtual() { ferry_trap(); }
void ferry_libc___cxa_deleted_virtual() { ferry_trap(); }

#pragma clang attribute pop
}
// NOLINTEND(readability-identifier-naming,readability-redundant-casting,*-macro-parentheses)
