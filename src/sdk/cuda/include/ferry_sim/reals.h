// The floating-point functions that CUDA has and the C library lacks.
#pragma once

#include <math.h>

#if defined(__GLIBC__) && __GLIBC__ == 2
#define FERRY_SIM_GLIBC __GLIBC_MINOR__
#else
#define FERRY_SIM_GLIBC 0
#endif

inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }
inline double min(float a, double b) { return fmin(a, b); }
inline double max(float a, double b) { return fmax(a, b); }
inline double min(double a, float b) { return fmin(a, b); }
inline double max(double a, float b) { return fmax(a, b); }

// The fast forms are the exact ones here. Macros, because glibc declares these names for itself.
#define __expf ::expf
#define __exp10f ::exp10f
#define __logf ::logf
#define __log2f ::log2f
#define __log10f ::log10f
#define __powf ::powf
#define __sinf ::sinf
#define __cosf ::cosf
#define __tanf ::tanf
#define __tanhf ::tanhf
#define __sincosf ::sincosf

inline float fdividef(float a, float b) { return a / b; }
inline float __fdividef(float a, float b) { return a / b; }
inline float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }

namespace ferry_sim {

constexpr double pi = 3.141592653589793;
constexpr double root_of_two = 1.4142135623730951;
constexpr double root_of_pi = 1.772453850905516;

/// sin(pi x + quarters pi / 2), exact at the multiples of a half.
inline double sine_of_turns(double x, int quarters) {
  int quadrant = 0;
  const double rest = remquo(x, 0.5, &quadrant) * pi;
  quadrant += quarters;
  const double value = quadrant & 1 ? cos(rest) : sin(rest);
  return quadrant & 2 ? 0 - value : value;
}

inline double scaled_erfc(double x) {
  if (x < 25) return exp(x * x) * erfc(x);
  const double t = 1 / (2 * x * x);  // The asymptotic series.
  return (1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t * (1 - 9 * t * (1 - 11 * t)))))) /
         (x * root_of_pi);
}

/// Newton's method on log erfc, which is concave, from a bound above the root.
inline double inverse_erfc(double y) {
  const double tail = y > 1 ? 2 - y : y;
  const double target = log(tail);
  double x = sqrt(-target);
  for (int round = 0; round < 8 && tail > 0; ++round) {
    const double scaled = scaled_erfc(x);
    x += (log(scaled) - x * x - target) * scaled * root_of_pi / 2;
  }
  return y > 1 ? -x : x;
}

/// Near zero, 1 - y has lost digits, and a step on erf itself brings them back.
inline double inverse_erf(double y) {
  const double x = copysign(inverse_erfc(1 - fabs(y)), y);
  return fabs(y) < 0.5 ? x - (erf(x) - y) * exp(x * x) * root_of_pi / 2 : x;
}

}  // namespace ferry_sim

#define FERRY_SIM_OVERLOAD(name) \
  inline float name(float x) { return name##f(x); }
#define FERRY_SIM_REAL(name, expression)                    \
  inline double name(double x) { return expression; }       \
  inline float name##f(float x) { return name(double{x}); } \
  FERRY_SIM_OVERLOAD(name)

#if FERRY_SIM_GLIBC < 41
FERRY_SIM_REAL(sinpi, ferry_sim::sine_of_turns(x, 0))
FERRY_SIM_REAL(cospi, ferry_sim::sine_of_turns(x, 1))
#else
FERRY_SIM_OVERLOAD(sinpi)
FERRY_SIM_OVERLOAD(cospi)
#endif
#if FERRY_SIM_GLIBC < 42
FERRY_SIM_REAL(rsqrt, 1 / sqrt(x))
#else
FERRY_SIM_OVERLOAD(rsqrt)
#endif
FERRY_SIM_OVERLOAD(exp10)
FERRY_SIM_REAL(rcbrt, 1 / cbrt(x))
FERRY_SIM_REAL(erfcx, ferry_sim::scaled_erfc(x))
FERRY_SIM_REAL(erfinv, ferry_sim::inverse_erf(x))
FERRY_SIM_REAL(erfcinv, ferry_sim::inverse_erfc(x))
FERRY_SIM_REAL(normcdf, erfc(-x / ferry_sim::root_of_two) / 2)
FERRY_SIM_REAL(normcdfinv, -ferry_sim::root_of_two* ferry_sim::inverse_erfc(2 * x))

#define FERRY_SIM_NORMS(T, f)                                                        \
  inline T norm##f(int count, const T* values) {                                     \
    T length = 0;                                                                    \
    for (int i = 0; i < count; ++i) length = hypot(length, values[i]);               \
    return length;                                                                   \
  }                                                                                  \
  inline T rhypot##f(T a, T b) { return 1 / hypot(a, b); }                           \
  inline T norm3d##f(T a, T b, T c) { return hypot(hypot(a, b), c); }                \
  inline T norm4d##f(T a, T b, T c, T d) { return hypot(hypot(a, b), hypot(c, d)); } \
  inline T rnorm3d##f(T a, T b, T c) { return 1 / norm3d##f(a, b, c); }              \
  inline T rnorm4d##f(T a, T b, T c, T d) { return 1 / norm4d##f(a, b, c, d); }      \
  inline void sincospi##f(T x, T* sine, T* cosine) {                                 \
    *sine = sinpi(x);                                                                \
    *cosine = cospi(x);                                                              \
  }
FERRY_SIM_NORMS(double, )
FERRY_SIM_NORMS(float, f)

inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
inline void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }
