// The math functions against the host's long double, held to the errors that CUDA's guide states.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "edges.h"

constexpr int sample_count = 4096;

/// Edge values, and then some of each size with either sign.
template <class Real>
Real sample(int i) {
  static const std::vector<Real> edges = edge_values<Real>();
  if (i < int(value_count)) return edges[i];
  const Bits bits = mix(i);
  const int reach = i % 4 == 0 ? std::numeric_limits<Real>::max_exponent : i % 4 == 1 ? 10 : 4;
  return std::ldexp(Real(static_cast<long long>(bits)), int(mix(bits) % (2 * reach)) - reach - 63);
}

template <class Real, class Function>
__global__ void evaluate(Real* values, Function function) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = function(values[i], values[sample_count + i]);
}

template <class Real>
long double ulps_between(Real got, long double exact) {
  using Limits = std::numeric_limits<Real>;
  const auto want = Real(exact);
  if (got == want || (got != got && want != want)) return 0;
  if (std::fabs(want) == Limits::max() && got == want * 2) return 1;
  if (!std::isfinite(got) || !std::isfinite(want)) return INFINITY;
  return std::fabs(static_cast<long double>(got) - want) /
         std::ldexp(1.0L,
                    std::max(std::ilogb(want), Limits::min_exponent - 1) - Limits::digits + 1);
}

template <class Real, class Function, class Reference>
void hold(const char* name, int most_ulps, Function function, Reference reference) {
  Real* values = nullptr;
  cudaMallocManaged(&values, 2 * sample_count * sizeof(Real));
  const auto second = [](int i) { return sample<Real>(i < 576 ? i / value_count : i * 3 + 1); };
  const auto first = [](int i) { return sample<Real>(i < 576 ? i % value_count : i); };
  for (int i = 0; i < sample_count; ++i)
    std::tie(values[i], values[sample_count + i]) = std::pair(first(i), second(i));
  evaluate<<<sample_count / 256, 256>>>(values, function);
  cudaDeviceSynchronize();
  std::pair<long double, int> worst;
  for (int i = 0; i < sample_count; ++i)
    worst = std::max(worst, {ulps_between(values[i], reference(first(i), second(i))), i});
  if (worst.first <= most_ulps) {
    printf("%s: within %d ulp\n", name, most_ulps);
  } else {
    printf("%s: %Lg ulp at %.17g, %.17g\n", name, worst.first, first(worst.second),
           second(worst.second));
  }
  cudaFree(values);
}

#define HOLD_ONE(Real, call, ulps, reference)                                \
  hold<Real>(                                                                \
      #Real " " #call, ulps, [] __device__(Real x, Real y) { return call; }, \
      [](long double x, long double y) -> long double { return reference; });
#define HOLD(call, for_float, for_double, reference) \
  HOLD_ONE(float, call, for_float, reference) HOLD_ONE(double, call, for_double, reference)
#define STANDARD(call, for_float, for_double) HOLD(call, for_float, for_double, std::call)

long double sine_of_turns(long double x) {
  int half_turns = 0;
  const long double rest = std::sin(std::remquo(x, 1.0L, &half_turns) * M_PIl);
  return half_turns % 2 ? -rest : rest;
}

long double scaled_erfc(long double x) {
  const long double square = x * x;
  if (x < 100)
    return std::exp(square) * (1 + (x > -100 ? std::fma(x, x, -square) : 0)) * std::erfc(x);
  const long double t = 1 / (2 * square);
  return (1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t * (1 - 9 * t))))) / (x * std::sqrt(M_PIl));
}

long double inverse_erfc(long double y) {
  if (!(y > 0 && y < 2)) return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
  long double low = -30;
  long double high = 30;
  for (int i = 0; i < 128; ++i) {
    const long double middle = (low + high) / 2;
    const bool is_too_low = y < 0.5L   ? std::erfc(middle) > y
                            : y > 1.5L ? std::erfc(-middle) < 2 - y
                                       : std::erf(middle) < 1 - y;
    (is_too_low ? low : high) = middle;
  }
  return y == 1 ? 0 : low;
}

int main() {
  // clang-format off
  STANDARD(exp(x), 2, 1)    STANDARD(exp2(x), 2, 1)   STANDARD(expm1(x), 1, 1)  STANDARD(pow(x, y), 4, 2)
  STANDARD(log(x), 1, 1)    STANDARD(log2(x), 1, 1)   STANDARD(log10(x), 2, 1)  STANDARD(log1p(x), 1, 1)
  STANDARD(sin(x), 2, 2)    STANDARD(cos(x), 2, 2)    STANDARD(tan(x), 4, 2)    STANDARD(cbrt(x), 1, 1)
  STANDARD(asin(x), 2, 2)   STANDARD(acos(x), 2, 2)   STANDARD(atan(x), 2, 2)   STANDARD(atan2(x, y), 3, 2)
  STANDARD(sinh(x), 3, 2)   STANDARD(cosh(x), 2, 1)   STANDARD(tanh(x), 2, 1)   STANDARD(hypot(x, y), 3, 2)
  STANDARD(asinh(x), 3, 3)  STANDARD(acosh(x), 4, 3)  STANDARD(atanh(x), 3, 2)  STANDARD(erf(x), 2, 2)
  STANDARD(erfc(x), 4, 5)   STANDARD(tgamma(x), 5, 10)
  HOLD(lgamma(fabs(x)), 6, 4, std::lgamma(std::fabs(x)))
  HOLD(exp10(x), 2, 1, std::pow(10.0L, x))
  HOLD(rsqrt(x), 2, 1, 1 / std::sqrt(x))
  HOLD(rcbrt(x), 1, 1, 1 / std::cbrt(x))
  HOLD(sinpi(x), 1, 2, sine_of_turns(x))
  HOLD(cospi(x), 1, 2, sine_of_turns(0.5L - std::fabs(std::remainder(x, 2.0L))))
  HOLD(erfcx(x), 4, 4, scaled_erfc(x))
  HOLD(erfcinv(x), 4, 6, inverse_erfc(x))
  HOLD(normcdf(x), 5, 5, std::erfc(-x * M_SQRT1_2l) / 2)
  // clang-format on
}
