// Mismatches that hold one value: a fill that was never overwritten, or a constant that was
// written.
#include <algorithm>

#include "compare/causes/causes.hpp"
#include "core/poison.hpp"

namespace ferry::comparison {
namespace {

bool has_only(std::span<const std::byte> element, std::byte byte) {
  return std::ranges::all_of(element, [&](std::byte each) { return each == byte; });
}

/// Returns a sample that holds the majority value, if there is one (the Boyer-Moore vote).
std::size_t vote(const Evidence& evidence) {
  const Numbers& got = evidence.diff.got;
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

/// Returns whether the mismatches lie in runs, in columns or at a stride, as the elements that a
/// kernel skips do.
bool has_pattern(const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  const std::size_t size = diff.size();
  const std::size_t first = diff.nth_wrong(0);
  const std::size_t next_run = diff.wrong.find(true, diff.wrong.find(false, first, size), size);
  Indices periods = strides_of(diff.shape);
  periods.push_back(next_run - first);
  return std::ranges::any_of(periods, [&](std::size_t period) {
    const auto recurs = [&](std::size_t sample) {
      return (sample + period < size && diff.wrong[sample + period]) ||
             (sample >= period && diff.wrong[sample - period]);
    };
    const auto count = static_cast<std::size_t>(std::ranges::count_if(evidence.samples, recurs));
    return count * 10 >= evidence.samples.size() * 9;
  });
}

bool wants_one_value(const Evidence& evidence) {
  const Numbers& want = evidence.diff.want;
  return std::ranges::all_of(evidence.samples, [&](std::size_t sample) {
    return want[sample] == want[evidence.samples.front()];
  });
}

/// Whether the kernel is meant to write this value in many places, as it does a mask.
bool is_expected_elsewhere(const Evidence& evidence, Value value) {
  const auto count = std::ranges::count_if(
      evidence.survey, [&](std::size_t index) { return evidence.diff.want[index] == value; });
  return static_cast<std::size_t>(count) * 16 > evidence.survey.size();
}

/// Whether the mismatches are the smallest elements, as they are after an underflow.
bool are_the_smallest(const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  double largest = 0;
  for (const std::size_t sample : evidence.samples)
    largest = std::max(largest, diff.deviations[sample].want);
  const auto is_smaller_and_right = [&](std::size_t index) {
    const double size = diff.deviations[index].want;
    return !diff.wrong[index] && size != 0 && size < largest;
  };
  return evidence.samples.size() >= 8 &&
         std::ranges::none_of(evidence.survey, is_smaller_and_right);
}

/// Whether the box around the mismatches holds little else than `value`.
bool fills_region(const Evidence& evidence, Value value) {
  const Diff& diff = evidence.diff;
  const Indices strides = strides_of(diff.shape);
  const Indices places = spread(volume(evidence.region), 256);
  const auto holds_value = [&](std::size_t place) {
    std::size_t index = 0;
    for (std::size_t axis = strides.size(); axis-- > 0;) {
      const auto [first, last] = evidence.region[axis];
      index += (first + place % (last - first + 1)) * strides[axis];
      place /= last - first + 1;
    }
    return diff.got[index] == value;
  };
  return static_cast<std::size_t>(std::ranges::count_if(places, holds_value)) * 10 >=
         places.size() * 9;
}

/// Whether the output can have held the value of `holder` before the kernel ran.
bool is_fill(const Evidence& evidence, std::size_t holder) {
  const Diff& diff = evidence.diff;
  const auto is_poison = [&](std::size_t index) {
    return has_only(diff.got.element(index), poison);
  };
  if (evidence.untouched) return (*evidence.untouched)[holder];
  if (is_poison(holder)) return true;
  // Poison elsewhere shows what the output held. A narrow number may equal it by chance.
  if (evidence.format.bytes >= 4 && std::ranges::any_of(evidence.samples, is_poison)) return false;

  const Value value = diff.got[holder];
  const bool may_be_result = is_expected_elsewhere(evidence, value) || are_the_smallest(evidence);
  if (may_be_result && !fills_region(evidence, value)) return false;
  if (value == 0.0L) return true;
  // People fill with a byte or a whole number. Any other constant is more likely a result, and so
  // is 1.
  const std::span<const std::byte> bytes = diff.got.element(holder);
  const bool is_usual =
      has_only(bytes, bytes[0]) || (value == std::round(value.real()) && value != 1.0L);
  return is_usual && diff.mismatches() >= 4 && has_pattern(evidence);
}

/// The zeros may be flushed subnormals. That is not so for float16, whose subnormals begin at 6e-5
/// and which GPUs do not flush.
bool is_flushed_to_zero(const Evidence& evidence) {
  return !evidence.format.is_integer() && evidence.format.part_bytes() > 2 &&
         evidence.diff.would_all_match({.tolerance = {.absolute = evidence.format.least_normal}});
}

std::string advice_for(const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  if (diff.mismatches() == diff.size()) {
    return "The kernel did not run or wrote another buffer, or the result was not copied back.";
  }
  const bool is_tail = diff.wrong[diff.size() - 1] &&
                       diff.mismatches() * 10 >= volume(evidence.region) * 9 &&
                       volume(evidence.region) < diff.size();
  if (is_tail) {
    return "A grid or a loop stops short: round the number of blocks up, and give sizes to copies "
           "in bytes.";
  }
  return "A guard, a stride or the index arithmetic leaves them out, or sends their values "
         "elsewhere.";
}

/// The value that at least 90% of the mismatches hold.
struct CommonValue {
  std::size_t holder;  ///< The index of one mismatch that holds the value.
  std::size_t others;  ///< How many hold something else.
  std::string name;
};

std::optional<CommonValue> find_common_value(const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  const std::size_t holder = vote(evidence);
  const std::span<const std::byte> fill = diff.got.element(holder);
  const bool is_zero = diff.got[holder] == 0.0L;
  const bool is_poison = has_only(fill, poison);
  // One wrong value for one expected value is as well explained by a factor or a shift.
  if (!is_zero && !is_poison && (!is_finite(diff.got[holder]) || wants_one_value(evidence)))
    return {};
  // A product with zero keeps its sign.
  std::array<std::byte, 16> signs{};
  if (is_zero) store(diff.got.type, {-0.0L, -0.0L}, signs.data());

  const std::size_t limit = diff.mismatches() / 10;
  const std::size_t others = visit_bits(fill.size(), [&]<class Bits>(Bits) {
    const Bits either = load<Bits>(signs.data());
    const auto holds_fill = [got = diff.got, bits = load<Bits>(fill.data()) | either,
                             either](std::size_t index) {
      return (got.as<Bits>(index) | either) == bits;
    };
    const auto holders =
        static_cast<std::size_t>(std::ranges::count_if(evidence.samples, holds_fill));
    return holders * 2 < evidence.samples.size() ? SIZE_MAX : diff.count_failing(holds_fill, limit);
  });
  if (others > limit || (is_zero && is_flushed_to_zero(evidence))) return {};

  return CommonValue{holder, others,
                     is_zero     ? "zero"
                     : is_poison ? "the poison, 0xA5 in each byte"
                                 : format_value(diff.got[holder], diff.got.type)};
}

/// The elements that hold the value, as a sentence's subject, with the verb that fits.
std::string holders(const Evidence& evidence, const CommonValue& common, std::string_view singular,
                    std::string_view plural) {
  if (common.others == 0) return evidence.subject(singular, plural);
  return fmt::format("{} {}", counted(evidence.diff.mismatches() - common.others, "element"),
                     plural);
}

std::string the_others(const CommonValue& common) {
  if (common.others == 0) return "";
  return fmt::format(". {} more {} wrong in other ways", format_count(common.others),
                     common.others == 1 ? "is" : "are");
}

}  // namespace

Answer test_unwritten(const Evidence& evidence) {
  const std::optional<CommonValue> common = find_common_value(evidence);
  if (!common || !is_fill(evidence, common->holder)) return {};
  const bool is_singular = common->others == 0 && evidence.is_singular();
  return Diagnosis{
      fmt::format("{} never written: {} {}{}", holders(evidence, *common, "was", "were"),
                  is_singular ? "it holds" : "they hold", common->name, the_others(*common)),
      advice_for(evidence)};
}

Answer test_constant(const Evidence& evidence) {
  const std::optional<CommonValue> common = find_common_value(evidence);
  if (!common) return {};
  const bool is_zero = evidence.diff.got[common->holder] == 0.0L;
  if (!is_zero && evidence.diff.mismatches() < 4) return {};
  return Diagnosis{
      fmt::format("{} {}{}{}", holders(evidence, *common, "holds", "hold"), common->name,
                  evidence.untouched ? ", which the kernel wrote" : "", the_others(*common)),
      is_zero ? "A mask or a guard covers too much, a loop never runs, an integer division gives "
                "zero, or the values underflow."
              : "A mask or a guard covers too much, or an index does not depend on the thread."};
}

}  // namespace ferry::comparison
