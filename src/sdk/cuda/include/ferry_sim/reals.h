// The floating-point functions that CUDA has and the C library lacks.
#pragma once

#include <ferry_sim/keywords.h>
#include <math.h>

FERRY_SIM_BOTH inline float min(float a, float b) { return fminf(a, b); }
FERRY_SIM_BOTH inline float max(float a, float b) { return fmaxf(a, b); }
FERRY_SIM_BOTH inline double min(double a, double b) { return fmin(a, b); }
FERRY_SIM_BOTH inline double max(double a, double b) { return fmax(a, b); }
FERRY_SIM_BOTH inline double min(float a, double b) { return fmin(a, b); }
FERRY_SIM_BOTH inline double max(float a, double b) { return fmax(a, b); }
FERRY_SIM_BOTH inline double min(double a, float b) { return fmin(a, b); }
FERRY_SIM_BOTH inline double max(double a, float b) { return fmax(a, b); }

FERRY_SIM_BOTH inline float fdividef(float a, float b) { return a / b; }
FERRY_SIM_BOTH inline double fdivide(double a, double b) { return a / b; }
/// A GPU multiplies by the divisor's reciprocal, which is flushed to zero if the divisor exceeds
/// 2^126.
__device__ inline float __fdividef(float a, float b) {
  return fabsf(b) > 0x1p126F ? a * copysignf(0, b) : a / b;
}
__device__ inline float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }

namespace ferry_sim {

constexpr double pi = 3.141592653589793;
constexpr double root_of_two = 1.4142135623730951;
constexpr double root_of_pi = 1.772453850905516;

/// sin(pi x + quarters pi / 2), exact at the multiples of a half.
FERRY_SIM_BOTH inline double sine_of_turns(double x, int quarters) {
  int quadrant = 0;
  const double rest = remquo(x, 0.5, &quadrant) * pi;
  quadrant += quarters;
  const double value = quadrant & 1 ? cos(rest) : sin(rest);
  return quadrant & 2 ? 0 - value : value;
}

FERRY_SIM_BOTH inline double scaled_erfc(double x) {
  if (x < 25) {
    // exp would magnify the rounding of the square, so that is put right afterwards.
    const double square = x * x;
    const double result = exp(square) * erfc(x);
    return isinf(result) ? result : fma(result, fma(x, x, -square), result);
  }
  const double t = 1 / (2 * x * x);  // The asymptotic series.
  return (1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t * (1 - 9 * t * (1 - 11 * t)))))) /
         root_of_pi / x;
}

/// erfc would magnify the rounding error of its argument, so the result is corrected for that.
FERRY_SIM_BOTH inline double normal_distribution(double x) {
  constexpr double factor = -0.7071067811865476;
  constexpr double factors_error = 4.8336466567264567e-17;
  const double z = x * factor;
  if (!(fabs(z) < 30)) return erfc(z) / 2;
  const double error = fma(x, factors_error, fma(x, factor, -z));
  return fma(-error, exp(-z * z) / root_of_pi, erfc(z) / 2);
}

/// The modified Bessel function of order 0 or 1, by its series, and for large x its asymptotic one.
FERRY_SIM_BOTH inline double bessel_i(int order, double x) {
  const double size = fabs(x);
  double sum = 0;
  double term = 1;
  for (int k = 1; sum + term != sum && k < 100; ++k) {
    sum += term;
    term *= size < 20 ? size * size / (4 * k * (k + order))
                      : ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size);
  }
  const double root = exp(size / 2);
  const double value = size < 20     ? sum * (order == 0 ? 1 : size / 2)
                       : isinf(size) ? size
                                     : root / (root_of_pi * sqrt(2 * size)) * sum * root;
  return order == 0 ? value : copysign(value, x);
}

/// Rounds to a float the result of a float function that was computed in double.
FERRY_SIM_BOTH inline float narrowed(double x) {
#ifdef __CUDA_ARCH__
  return __builtin_canonicalizef(static_cast<float>(x));
#else
  return static_cast<float>(x);
#endif
}

/// Newton's method on log erfc, which is concave, from a bound above the root.
FERRY_SIM_BOTH inline double solve_erfc(double y) {
  const double tail = y > 1 ? 2 - y : y;
  const double target = log(tail);
  double x = sqrt(-target);
  for (int round = 0; round < 8 && tail > 0; ++round) {
    const double scaled = scaled_erfc(x);
    x += (log(scaled) - x * x - target) * scaled * root_of_pi / 2;
  }
  return y > 1 ? -x : x;
}

/// Near zero, computing 1 - y loses digits, and one Newton step on erf itself recovers them.
FERRY_SIM_BOTH inline double inverse_erf(double y) {
  const double x = copysign(solve_erfc(1 - fabs(y)), y);
  return fabs(y) < 0.5 ? x - (erf(x) - y) * exp(x * x) * root_of_pi / 2 : x;
}

FERRY_SIM_BOTH inline double inverse_erfc(double y) {
  return fabs(1 - y) < 0.5 ? inverse_erf(1 - y) : solve_erfc(y);
}

}  // namespace ferry_sim

#define FERRY_SIM_OVERLOAD(name) \
  FERRY_SIM_BOTH inline float name(float x) { return name##f(x); }
#define FERRY_SIM_REAL(name, expression)                                                        \
  FERRY_SIM_BOTH inline double name(double x) { return expression; }                            \
  FERRY_SIM_BOTH inline float name##f(float x) { return ferry_sim::narrowed(name(double{x})); } \
  FERRY_SIM_OVERLOAD(name)

// A newer C library declares these three too, and then they have to agree with it.
extern "C" {
#define FERRY_SIM_C_REAL(name, expression)                                    \
  FERRY_SIM_BOTH inline double name(double x) noexcept { return expression; } \
  FERRY_SIM_BOTH inline float name##f(float x) noexcept {                     \
    return ferry_sim::narrowed(name(double{x}));                              \
  }
FERRY_SIM_C_REAL(sinpi, ferry_sim::sine_of_turns(x, 0))
FERRY_SIM_C_REAL(cospi, ferry_sim::sine_of_turns(x, 1))
FERRY_SIM_C_REAL(rsqrt, 1 / sqrt(x))
}
FERRY_SIM_OVERLOAD(sinpi)
FERRY_SIM_OVERLOAD(cospi)
FERRY_SIM_OVERLOAD(rsqrt)
FERRY_SIM_OVERLOAD(exp10)
FERRY_SIM_REAL(rcbrt, 1 / cbrt(x))
FERRY_SIM_REAL(erfcx, ferry_sim::scaled_erfc(x))
FERRY_SIM_REAL(erfinv, ferry_sim::inverse_erf(x))
FERRY_SIM_REAL(erfcinv, ferry_sim::inverse_erfc(x))
FERRY_SIM_REAL(cyl_bessel_i0, ferry_sim::bessel_i(0, x))
FERRY_SIM_REAL(cyl_bessel_i1, ferry_sim::bessel_i(1, x))
FERRY_SIM_REAL(normcdf, ferry_sim::normal_distribution(x))
FERRY_SIM_REAL(normcdfinv, -ferry_sim::root_of_two* ferry_sim::inverse_erfc(2 * x))

#define FERRY_SIM_NORMS(T, f)                                                                  \
  FERRY_SIM_BOTH inline T norm##f(int count, const T* values) {                                \
    T length = 0;                                                                              \
    for (int i = 0; i < count; ++i) length = hypot(length, values[i]);                         \
    return length;                                                                             \
  }                                                                                            \
  FERRY_SIM_BOTH inline T rnorm##f(int count, const T* values) {                               \
    return 1 / norm##f(count, values);                                                         \
  }                                                                                            \
  FERRY_SIM_BOTH inline T rhypot##f(T a, T b) { return 1 / hypot(a, b); }                      \
  FERRY_SIM_BOTH inline T norm3d##f(T a, T b, T c) { return hypot(hypot(a, b), c); }           \
  FERRY_SIM_BOTH inline T norm4d##f(T a, T b, T c, T d) {                                      \
    return hypot(hypot(a, b), hypot(c, d));                                                    \
  }                                                                                            \
  FERRY_SIM_BOTH inline T rnorm3d##f(T a, T b, T c) { return 1 / norm3d##f(a, b, c); }         \
  FERRY_SIM_BOTH inline T rnorm4d##f(T a, T b, T c, T d) { return 1 / norm4d##f(a, b, c, d); } \
  FERRY_SIM_BOTH inline void sincospi##f(T x, T* sine, T* cosine) {                            \
    *sine = sinpi(x);                                                                          \
    *cosine = cospi(x);                                                                        \
  }
FERRY_SIM_NORMS(double, )
FERRY_SIM_NORMS(float, f)

FERRY_SIM_BOTH inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
FERRY_SIM_BOTH inline void sincospi(float x, float* sine, float* cosine) {
  sincospif(x, sine, cosine);
}
