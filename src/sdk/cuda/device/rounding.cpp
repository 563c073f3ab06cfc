// Arithmetic in the rounding modes other than round-to-nearest.
#include <ferry_sim/intrinsics.h>

#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <utility>

using ferry_sim::Arithmetic;
using ferry_sim::Rounding;

namespace {

/// The volatile copies keep the compiler from moving the work out from under the rounding mode.
template <class Real>
Real in_rounding_mode(Rounding rounding, Arithmetic operation, Real first, Real second,
                      Real third) {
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

/// Changing the processor's rounding mode is slow, so sums and products avoid it. Far from overflow
/// and underflow, the error of the result that is rounded to nearest can be computed exactly, and
/// its sign tells whether to take a neighbouring float instead.
template <class Real>
Real calculate(Rounding rounding, Arithmetic operation, Real a, Real b, Real c) {
  const bool is_sum = operation == Arithmetic::add;
  const volatile Real unfused = is_sum ? a + b : a * b;
  const Real nearest = unfused;
  const bool is_ordinary = std::abs(nearest) > 0x1p-64F && std::abs(nearest) < 0x1p64F;
  if (!is_ordinary || (!is_sum && operation != Arithmetic::multiply))
    return in_rounding_mode(rounding, operation, a, b, c);
  if (std::abs(a) < std::abs(b)) std::swap(a, b);
  const Real error = is_sum ? b - (nearest - a) : std::fma(a, b, -nearest);
  const bool goes_up =
      rounding == Rounding::up || (rounding == Rounding::toward_zero && nearest < 0);
  if (error == 0 || (error > 0) != goes_up) return nearest;
  using Bits = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;
  return std::bit_cast<Real>(std::bit_cast<Bits>(nearest) + (goes_up == (nearest > 0) ? 1 : -1));
}

}  // namespace

float ferry_round_float(Rounding rounding, Arithmetic operation, float a, float b, float c) {
  return calculate(rounding, operation, a, b, c);
}

double ferry_round_double(Rounding rounding, Arithmetic operation, double a, double b, double c) {
  return calculate(rounding, operation, a, b, c);
}
