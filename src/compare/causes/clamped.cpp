#include <algorithm>

#include "compare/causes/causes.hpp"

namespace ferry::comparison {

Answer test_clamped(const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  const Numbers& got = diff.got;
  const Numbers& want = diff.want;
  if (evidence.format.parts != 1 || diff.mismatches() < 4) return {};
  // A result that is too large lies at the floor, and one that is too small at the ceiling.
  double floor = -INFINITY;
  double ceiling = INFINITY;
  for (const std::size_t sample : evidence.samples) {
    if (!std::isfinite(got.real(sample))) return {};
    (got.real(sample) > want.real(sample) ? floor : ceiling) = got.real(sample);
  }
  const auto is_cut_off = [&](std::size_t index) {
    return got.real(index) == std::clamp(want.real(index), floor, ceiling);
  };
  if (floor >= ceiling || !std::ranges::all_of(evidence.samples, is_cut_off)) return {};

  // Require values between the bounds, and several different ones beyond them. Otherwise any fill
  // would fit.
  const auto is_between = [&](std::size_t index) {
    return floor < got.real(index) && got.real(index) < ceiling;
  };
  const auto wants_another_value = [&](std::size_t sample) {
    return want.real(sample) != want.real(evidence.samples.front());
  };
  if (std::ranges::count_if(evidence.survey, is_between) < 4 ||
      std::ranges::none_of(evidence.samples, wants_another_value))
    return {};
  const auto breaks_bounds = [&](std::size_t index) {
    return diff.wrong[index] ? !is_cut_off(index)
                             : got.real(index) < floor || got.real(index) > ceiling;
  };
  const auto count_breaks = [&](std::size_t first, std::size_t last) {
    std::size_t count = 0;
    for (; first < last; ++first) count += breaks_bounds(first);
    return count;
  };
  if (std::ranges::any_of(evidence.survey, breaks_bounds) || diff.sum_chunks(count_breaks, 0) != 0)
    return {};

  std::vector<std::string> bounds;
  if (std::isfinite(floor)) bounds.push_back("below " + format_value(floor, got.type));
  if (std::isfinite(ceiling)) bounds.push_back("above " + format_value(ceiling, got.type));
  return Diagnosis{"the result is the expected one, cut off " + join(bounds, " and "),
                   "A ReLU or a clamp is applied on one side only, a conversion saturates, or a "
                   "maximum or a minimum starts from the wrong value."};
}

}  // namespace ferry::comparison
