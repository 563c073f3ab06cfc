#include <algorithm>

#include "compare/causes/causes.hpp"

namespace ferry::comparison {
namespace {

/// Whether test(is got finite, is want finite) holds for every mismatch.
bool all_mismatches(const Evidence& evidence, const auto& test) {
  const Diff& diff = evidence.diff;
  std::array<std::byte, 16> infinity{};
  store(diff.got.type, INFINITY, infinity.data());
  return visit_bits(evidence.format.part_bytes(), [&]<class Bits>(Bits) {
    const auto is_finite_at = [exponent = load<Bits>(infinity.data()),
                               parts = evidence.format.parts](const Numbers& numbers,
                                                              std::size_t index) {
      return (numbers.as<Bits>(index * parts) & exponent) != exponent &&
             (numbers.as<Bits>(index * parts + parts - 1) & exponent) != exponent;
    };
    const auto holds_at = [&](std::size_t index) {
      return test(is_finite_at(diff.got, index), is_finite_at(diff.want, index));
    };
    return diff.count_failing(holds_at, 0) == 0;
  });
}

}  // namespace

Answer test_not_finite(const Evidence& evidence) {
  if (evidence.format.is_integer()) return {};
  if (all_mismatches(evidence, [](bool got, bool) { return !got; })) {
    const Diff& diff = evidence.diff;
    const bool is_nan = std::isnan(std::norm(diff.got[evidence.samples.front()]));
    return Diagnosis{
        evidence.subject("is", "are") + " NaN or infinite",
        is_nan ? "NaN comes of 0 / 0, of infinity minus infinity, of a negative number's root or "
                 "logarithm, or of memory that was never set."
               : fmt::format("Infinity comes of a division by zero, or of an exponential or a sum "
                             "that is too large for {}.",
                             evidence.format.name)};
  }
  if (!all_mismatches(evidence, [](bool got, bool want) { return !got || !want; })) return {};
  return Diagnosis{
      "the two sides disagree on what is NaN or infinite, at " + evidence.subject(),
      "The reference may be the one at fault. Fast math, min and max also treat NaN differently."};
}

}  // namespace ferry::comparison
