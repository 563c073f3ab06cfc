#include <algorithm>

#include "core/poison.hpp"
#include "verify/causes/causes.hpp"

namespace ferry::verify {
namespace {

bool has_only(std::span<const std::byte> element, std::byte byte) {
  return std::ranges::all_of(element, [&](std::byte each) { return each == byte; });
}

/// A sample with the value that most have, if most have one.
std::size_t vote(const Evidence& evidence) {
  const Numbers& got = evidence.comparison.got;
  std::size_t leader = 0;
  int lead = 0;
  for (const std::size_t sample : evidence.samples) {
    if (lead == 0) leader = sample;
    const bool agrees =
        got[sample] == got[leader] || std::ranges::equal(got.element(sample), got.element(leader));
    lead += agrees ? 1 : -1;
  }
  return leader;
}

/// In runs, in columns or at a stride, as a kernel leaves elements out.
bool has_pattern(const Evidence& evidence) {
  const Comparison& comparison = evidence.comparison;
  const std::size_t size = comparison.size();
  const std::size_t first = comparison.nth_wrong(0);
  const std::size_t next_run =
      comparison.wrong.find(true, comparison.wrong.find(false, first, size), size);
  Indices periods = strides_of(comparison.shape);
  periods.push_back(next_run - first);
  return std::ranges::any_of(periods, [&](std::size_t period) {
    const auto recurs = [&](std::size_t sample) {
      return (sample + period < size && comparison.wrong[sample + period]) ||
             (sample >= period && comparison.wrong[sample - period]);
    };
    const auto count = static_cast<std::size_t>(std::ranges::count_if(evidence.samples, recurs));
    return count * 10 >= evidence.samples.size() * 9;
  });
}

/// Any other constant might as well be a result: the wrong one for equal inputs, or a clamp's.
bool looks_like_a_fill(const Evidence& evidence, Value value) {
  if (evidence.comparison.mismatches() < 4 || !is_finite(value)) return false;
  long double least = INFINITY;
  long double most = -INFINITY;
  for (const std::size_t sample : evidence.samples) {
    least = std::min(least, evidence.comparison.want[sample].real());
    most = std::max(most, evidence.comparison.want[sample].real());
  }
  const long double gap = std::max(least - value.real(), value.real() - most);
  const auto is_bound = [&](std::size_t index) {
    const long double other = evidence.comparison.got[index].real();
    return value.real() < least ? other <= value.real() : other >= value.real();
  };
  const bool may_be_clamped = gap > 0 && gap < (most - least) / 8 &&
                              evidence.comparison.mismatches() < evidence.comparison.size() &&
                              std::ranges::all_of(evidence.survey, is_bound);
  return least < most && !may_be_clamped && has_pattern(evidence);
}

/// A zero is also what a flushed subnormal is, or a sum that cancels among inexact ones.
bool is_rounded_to_zero(const Evidence& evidence) {
  const Comparison& comparison = evidence.comparison;
  if (evidence.format.is_integer()) return false;
  const bool has_noise = std::ranges::any_of(evidence.survey, [&](std::size_t index) {
    return !comparison.wrong[index] && is_finite(comparison.got[index]) &&
           comparison.got[index] != comparison.want[index];
  });
  // A half's subnormals begin at 6e-5, and GPUs keep them.
  const double flushed =
      comparison.got.type == NumberType::float16 ? 0 : evidence.format.least_normal;
  return comparison.would_all_match(
      {.tolerance = {.absolute = flushed,
                     .nearby = has_noise ? comparison.rule.tolerance.nearby : 0},
       .excuses_fills = true});
}

std::string advice_for(const Evidence& evidence) {
  const Comparison& comparison = evidence.comparison;
  if (comparison.mismatches() == comparison.size()) {
    return "The kernel did not run or wrote another buffer, or the result was not copied back.";
  }
  const bool is_tail = comparison.wrong[comparison.size() - 1] &&
                       comparison.mismatches() * 10 >= volume(evidence.region) * 9 &&
                       volume(evidence.region) < comparison.size();
  if (is_tail) {
    return "A grid or a loop stops short: round the number of blocks up, and give sizes to copies "
           "in bytes.";
  }
  return "A guard, a stride or the index arithmetic leaves them out, or sends their values "
         "elsewhere.";
}

}  // namespace

Answer test_unwritten(const Evidence& evidence) {
  const Comparison& comparison = evidence.comparison;
  const std::size_t holder = vote(evidence);
  const std::span<const std::byte> fill = comparison.got.element(holder);
  const bool is_zero = comparison.got[holder] == 0.0L;
  const bool is_poison = has_only(fill, poison);
  if (!is_zero && !is_poison && !looks_like_a_fill(evidence, comparison.got[holder])) return {};
  // A product with zero keeps its sign.
  std::array<std::byte, 16> signs{};
  if (is_zero) store(comparison.got.type, {-0.0L, -0.0L}, signs.data());

  const std::size_t limit = comparison.mismatches() / 10;
  const std::size_t others = visit_bits(fill.size(), [&]<class Bits>(Bits) {
    const Bits either = load<Bits>(signs.data());
    const auto holds_fill = [got = comparison.got, bits = load<Bits>(fill.data()) | either,
                             either](std::size_t index) {
      return (got.as<Bits>(index) | either) == bits;
    };
    const auto holders =
        static_cast<std::size_t>(std::ranges::count_if(evidence.samples, holds_fill));
    return holders * 2 < evidence.samples.size() ? SIZE_MAX
                                                 : comparison.count_failing(holds_fill, limit);
  });
  if (others > limit || (is_zero && is_rounded_to_zero(evidence))) return {};

  const std::string value = is_zero     ? "zero"
                            : is_poison ? "the poison, 0xA5 in each byte"
                                        : format_value(comparison.got[holder], comparison.got.type);
  if (others == 0) {
    return Diagnosis{fmt::format("{} never written: {} {}", evidence.subject("was", "were"),
                                 evidence.is_singular() ? "it holds" : "they hold", value),
                     advice_for(evidence)};
  }
  return Diagnosis{
      fmt::format("{} were never written: they hold {}. {} more {} wrong in other ways",
                  counted(comparison.mismatches() - others, "element"), value, format_count(others),
                  others == 1 ? "is" : "are"),
      advice_for(evidence)};
}

}  // namespace ferry::verify
