#include <algorithm>

#include "compare/causes/causes.hpp"

namespace ferry::comparison {
namespace {

/// Whether `test` holds for the worst mismatch, and for all but a few of the others.
bool holds_nearly_always(const Evidence& evidence, const auto& test) {
  const auto agreeing = static_cast<std::size_t>(std::ranges::count_if(evidence.samples, test));
  const std::size_t limit = evidence.diff.mismatches() / 32;
  return agreeing * 8 >= evidence.samples.size() * 7 && test(evidence.diff.worst()) &&
         evidence.diff.count_failing(test, limit) <= limit;
}

}  // namespace

Answer test_biased(const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  const double share = evidence.typical_share();
  // A result that is further off than this has little to do with the expected one.
  if (evidence.format.parts != 1 || diff.mismatches() < 16 || share > 0.6) return {};
  if (evidence.may_be_drift()) return {};
  const auto error = [&](std::size_t index) {
    return diff.got.real(index) - diff.want.real(index);
  };

  const auto describe = [&](std::string_view how, std::string advice) {
    return Diagnosis{fmt::format("{} consistently {}, typically by {:.2g} of their size",
                                 evidence.subject("is", "are"), how, share),
                     std::move(advice)};
  };
  if (holds_nearly_always(evidence, [&](std::size_t index) { return error(index) < 0; })) {
    return describe(
        "too low",
        "Often terms are left out, as by a loop that stops short or a lost update, or a sum "
        "is kept in a type too narrow to take them in.");
  }
  if (holds_nearly_always(evidence, [&](std::size_t index) { return error(index) > 0; })) {
    return describe(
        "too high",
        "Often terms are counted twice, padding is counted too, or an accumulator does not "
        "start at zero.");
  }
  for (const double side : {-1, 1}) {
    const auto is_on_side = [&](std::size_t index) {
      return side * error(index) * diff.want.real(index) > 0;
    };
    if (share < 1.0 / 16 && holds_nearly_always(evidence, is_on_side)) {
      return describe(side < 0 ? "too near zero" : "too far from zero",
                      "A divisor or a constant is slightly off, or a conversion truncates where it "
                      "should round.");
    }
  }
  return {};
}

}  // namespace ferry::comparison
