// Arithmetic that rounds otherwise than to nearest.
#include <ferry_sim/intrinsics.h>

#include <array>
#include <cfenv>
#include <cmath>

using ferry_sim::Arithmetic;
using ferry_sim::Rounding;

namespace {

/// The volatile copies keep the compiler from moving the work out from under the rounding mode.
template <class Real>
Real calculate(Rounding rounding, Arithmetic operation, Real first, Real second, Real third) {
  constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  const volatile Real a = first;
  const volatile Real b = second;
  const volatile Real c = third;
  volatile Real result = 0;
  std::fesetround(modes[static_cast<std::size_t>(rounding)]);
  switch (operation) {
    case Arithmetic::add: result = a + b; break;
    case Arithmetic::multiply: result = a * b; break;
    case Arithmetic::divide: result = a / b; break;
    case Arithmetic::square_root: result = std::sqrt(a); break;
    case Arithmetic::multiply_add: result = std::fma(a, b, c); break;
  }
  std::fesetround(FE_TONEAREST);
  return result;
}

}  // namespace

float ferry_round_float(Rounding rounding, Arithmetic operation, float a, float b, float c) {
  return calculate(rounding, operation, a, b, c);
}

double ferry_round_double(Rounding rounding, Arithmetic operation, double a, double b, double c) {
  return calculate(rounding, operation, a, b, c);
}
