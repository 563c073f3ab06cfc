#include <algorithm>
#include <array>

#include "compare/causes/causes.hpp"

namespace ferry::comparison {
namespace {

/// The greatest error that counts as rounding, as a share of the size of the data. It allows for
/// operands in the next narrower type. Beyond that, a missing term is as good an explanation.
double reach_of(const Evidence& evidence) {
  if (evidence.diff.got.type == NumberType::float16) return 0x1p-6;
  if (evidence.diff.got.type == NumberType::bfloat16) return 0x1p-4;
  return evidence.format.part_bytes() == 4 ? 0x1p-8 : 0x1p-12;
}

/// The median magnitude, leaving out zeros and what is not finite.
double typical_size(const Indices& indices, const auto& value_at) {
  std::vector<double> sizes;
  for (const std::size_t index : indices) {
    const auto size = static_cast<double>(std::abs(value_at(index)));
    if (size != 0 && std::isfinite(size)) sizes.push_back(size);
  }
  return median_of(std::move(sizes));
}

/// The surveyed elements that arithmetic has made: no zeros, masks or infinities.
Indices computed_elements(const Evidence& evidence) {
  const Deviations& deviations = evidence.diff.deviations;
  const Sentinels sentinels(deviations, evidence.survey);
  Indices computed = evidence.survey;
  std::erase_if(computed, [&](std::size_t index) {
    const auto [got, want, error] = deviations[index];
    return !std::isfinite(error) || (error == 0 && (want == 0 || sentinels.includes(want)));
  });
  return computed;
}

/// Whether the mismatches are only the tail of errors that lie all over, and are small beside the
/// data's own variety. Unrelated numbers of about one size are also near each other.
bool is_widespread(const Evidence& evidence, const Indices& computed) {
  const Diff& diff = evidence.diff;
  const auto error = [&](std::size_t index) { return diff.deviations[index].error; };
  const auto share = [&](std::size_t index) { return diff.deviations[index].share(); };
  const double least = evidence.typical_share() / 16;
  const auto count = static_cast<std::size_t>(
      std::ranges::count_if(computed, [&](std::size_t index) { return share(index) >= least; }));
  const double most = evidence.format.bytes == 2 ? 0.25 : reach_of(evidence);
  const Value anchor = diff.want[computed[computed.size() / 2]];
  const double variety =
      typical_size(computed, [&](std::size_t index) { return diff.want[index] - anchor; });
  return count * 5 >= computed.size() * 3 &&
         (variety == 0 || typical_size(computed, error) < variety * most);
}

/// Whether the signs of these numbers could come from a coin that favours one side by up to `lean`.
bool is_balanced(const Indices& indices, double lean, const auto& number_at) {
  double count = 0;
  double sum = 0;
  for (const std::size_t index : indices) {
    const double number = number_at(index);
    count += number > 0 || number < 0;
    sum += (number > 0) - (number < 0);
  }
  return count < 8 || std::abs(sum) / count <= std::min(lean + 4 / std::sqrt(count), 0.8);
}

/// A rounding error is as often up as down, regardless of the value and of the neighbouring errors.
/// The errors of a wrong formula correlate with one or the other.
bool is_random(const Evidence& evidence, Indices computed) {
  const Diff& diff = evidence.diff;
  const auto sign = [](double number) { return static_cast<double>((number > 0) - (number < 0)); };
  const auto up = [&](std::size_t index) {
    return sign(diff.got.real(index) - diff.want.real(index));
  };
  const auto outwards = [&](std::size_t index) { return up(index) * sign(diff.want.real(index)); };
  if (!is_balanced(computed, 0.1, up) || !is_balanced(computed, 0.1, outwards)) return false;

  // A rounded operand serves a whole row or column of a product. Where the terms all have one sign,
  // that makes neighbours agree somewhat.
  const bool has_both_signs =
      is_balanced(computed, 0.5, [&](std::size_t at) { return diff.want.real(at); });
  const double lean = has_both_signs ? 0.03 : 0.4;
  const auto differs_from = [&](const auto& other) {
    return is_balanced(computed, lean, [&](std::size_t at) { return up(at) * up(other(at)); }) &&
           is_balanced(computed, lean,
                       [&](std::size_t at) { return outwards(at) * outwards(other(at)); });
  };
  for (const std::size_t stride : strides_of(diff.shape)) {
    const auto next = [&](std::size_t index) { return (index + stride) % diff.size(); };
    if (stride < diff.size() && !differs_from(next)) return false;
  }
  const auto value = [&](std::size_t index) { return diff.want.real(index); };
  std::ranges::sort(computed, {}, value);
  return differs_from([&](std::size_t index) {
    const auto larger = std::ranges::upper_bound(computed, value(index), {}, value);
    return larger == computed.end() ? computed.front() : *larger;
  });
}

}  // namespace

std::optional<NumberType> narrowed_to(const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  if (evidence.format.parts != 1 || diff.mismatches() < 4) return {};
  const auto fits = [&]<class Narrow>(Narrow) {
    return visit_type(diff.got.type, [&]<class T>(T) {
      if constexpr (std::is_floating_point_v<T> && sizeof(Narrow) < sizeof(T)) {
        const auto is_narrowed = [&](std::size_t index) {
          const auto narrow = static_cast<float>(static_cast<Narrow>(diff.want.as<T>(index)));
          return diff.got.as<T>(index) == narrow;
        };
        return diff.count_failing(is_narrowed, 0) == 0;
      }
      return false;
    });
  };
  if (fits(BFloat16{})) return NumberType::bfloat16;
  if (fits(Half{})) return NumberType::float16;
  return fits(float{}) ? std::optional(NumberType::float32) : std::nullopt;
}

Answer test_rounding(const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  const NumberFormat& format = evidence.format;
  if (format.is_integer()) return {};
  if (const std::optional<NumberType> type = narrowed_to(evidence)) {
    return Diagnosis{fmt::format("{} the expected, rounded to {}", evidence.subject("is", "are"),
                                 to_string(*type)),
                     "The data has passed through that type. If it is meant to, compare with that "
                     "type's tolerance."};
  }

  if (format.part_bytes() > 2 &&
      diff.would_all_match({.tolerance = {.absolute = format.least_normal}})) {
    return Diagnosis{evidence.subject("differs", "differ") + " only by a subnormal number",
                     "One side flushes subnormal numbers to zero, as fast math does. If that is "
                     "acceptable, allow an absolute error of that size."};
  }
  const Tolerance usual = Tolerance::of(diff.got.type);
  if (diff.criterion.tolerance.nearby < usual.nearby &&
      Diff(diff.got, diff.want, diff.shape, usual).mismatches() == 0) {
    return Diagnosis{evidence.subject("is", "are") + " within the default tolerance",
                     "Another order of summation or a fused multiply-add does that. If it is "
                     "acceptable, use the default."};
  }
  // A few errors cannot show that they have no bias.
  const Indices computed = computed_elements(evidence);
  if (computed.size() < 16 || !is_widespread(evidence, computed) || !is_random(evidence, computed))
    return {};

  const double usual_size =
      typical_size(computed, [&](std::size_t index) { return diff.want[index]; });
  const double flushed =
      format.least_normal * (diff.got.type == NumberType::float16 ? 4 * format.epsilon : 1);
  const auto rule_for = [&](double share) {
    return Criterion{.tolerance = {.relative = share, .absolute = flushed, .nearby = share},
                     .excuses_fills = true,
                     .size_among_zeros = usual_size};
  };
  const double most = reach_of(evidence);
  const auto fits_samples = [&](double share) {
    return evidence.misfits(rule_for(share), evidence.samples, evidence.samples).count() == 0;
  };
  double share = std::min(most, std::pow(10.0, std::ceil(std::log10(format.epsilon))));
  while (share < most && !(fits_samples(share) && diff.would_all_match(rule_for(share))))
    share = std::min(most, share * 10);
  if (share == most && !diff.would_all_match(rule_for(most))) return {};
  if (is_permutation(diff)) return {};
  return Diagnosis{
      fmt::format("{} off by at most {:.2g} of the size of the data there, with no bias",
                  evidence.subject("is", "are"), share),
      "Another order of summation, a fused multiply-add, fast math or a narrower type on the way "
      "does that. If it is acceptable, widen the tolerance."};
}

}  // namespace ferry::comparison
