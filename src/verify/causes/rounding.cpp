#include <algorithm>
#include <array>

#include "verify/causes/causes.hpp"

namespace ferry::verify {
namespace {

/// Relative errors that arithmetic can explain.
struct Reach {
  double anywhere;    ///< Even in one element: a long sum, or one step in a narrower type.
  double throughout;  ///< If much of the array has such errors: all the work in a narrower type.
};

Reach reach_of(const Evidence& evidence) {
  if (evidence.comparison.got.type == NumberType::float16) return {0x1p-7, 0x1p-5};
  if (evidence.comparison.got.type == NumberType::bfloat16) return {0x1p-5, 0x1p-4};
  return {evidence.format.part_bytes() == 4 ? 0x1p-10 : 0x1p-20, 0x1p-6};
}

/// In order, without zeros and what is not finite.
std::vector<double> sizes_at(const Indices& indices, const auto& value_at) {
  std::vector<double> sizes;
  for (const std::size_t index : indices) {
    const auto size = static_cast<double>(std::abs(value_at(index)));
    if (size != 0 && std::isfinite(size)) sizes.push_back(size);
  }
  std::ranges::sort(sizes);
  return sizes;
}

double median_of(const std::vector<double>& sizes) {
  return sizes.empty() ? 0 : sizes[sizes.size() / 2];
}

/// The type, if every mismatch is the expected value stored in a narrower one.
std::optional<NumberType> narrowed_to(const Evidence& evidence) {
  const Comparison& comparison = evidence.comparison;
  if (evidence.format.parts != 1 || comparison.mismatches() < 4) return {};
  const auto fits = [&]<class Narrow>(Narrow) {
    return visit_type(comparison.got.type, [&]<class T>(T) {
      if constexpr (std::is_floating_point_v<T> && sizeof(Narrow) < sizeof(T)) {
        const auto is_narrowed = [&](std::size_t index) {
          const auto narrow = static_cast<float>(static_cast<Narrow>(comparison.want.as<T>(index)));
          return comparison.got.as<T>(index) == narrow;
        };
        return comparison.count_failing(is_narrowed, 0) == 0;
      }
      return false;
    });
  };
  if (fits(BFloat16{})) return NumberType::bfloat16;
  if (fits(Half{})) return NumberType::float16;
  return fits(float{}) ? std::optional(NumberType::float32) : std::nullopt;
}

/// Whether the mismatches are only the tail of errors that lie all over, and are small beside the
/// data's own variety. Unrelated numbers of about one size are also near each other.
bool is_general_noise(const Evidence& evidence) {
  const Comparison& comparison = evidence.comparison;
  const auto error = [&](std::size_t index) {
    return comparison.got[index] - comparison.want[index];
  };
  const auto share = [&](std::size_t index) { return error(index) / comparison.want[index]; };
  const auto is_common = [&](const auto& measure) {
    const double typical = median_of(sizes_at(evidence.samples, measure));
    const auto count = std::ranges::count_if(sizes_at(evidence.survey, measure),
                                             [&](double size) { return size >= typical / 16; });
    return static_cast<std::size_t>(count) * 4 >= evidence.survey.size();
  };
  const Value anchor = comparison.want[evidence.survey[evidence.survey.size() / 2]];
  const double variety = median_of(sizes_at(
      evidence.survey, [&](std::size_t index) { return comparison.want[index] - anchor; }));
  return (is_common(error) || is_common(share)) &&
         (variety == 0 || median_of(sizes_at(evidence.survey, error)) < variety / 4);
}

}  // namespace

Answer test_rounding(const Evidence& evidence) {
  const Comparison& comparison = evidence.comparison;
  const Format& format = evidence.format;
  if (format.is_integer()) return {};
  if (const std::optional<NumberType> type = narrowed_to(evidence)) {
    return Diagnosis{fmt::format("{} the expected, rounded to {}", evidence.subject("is", "are"),
                                 to_string(*type)),
                     "The data has passed through that type. If it is meant to, compare with that "
                     "type's tolerance."};
  }

  const double usual_size = median_of(
      sizes_at(evidence.survey, [&](std::size_t index) { return comparison.want[index]; }));
  const double flushed =
      format.least_normal * (comparison.got.type == NumberType::float16 ? 4 * format.epsilon : 1);
  const auto rule_for = [&](double share) {
    return Rule{.tolerance = {.relative = share, .absolute = flushed, .nearby = share},
                .excuses_fills = true,
                .size_among_zeros = usual_size};
  };
  const Reach reach = reach_of(evidence);
  const double most = is_general_noise(evidence) ? reach.throughout : reach.anywhere;
  const auto fits_samples = [&](double share) {
    return evidence.misfits(rule_for(share), evidence.samples, evidence.samples).count() == 0;
  };
  double share = std::min(most, std::pow(10.0, std::ceil(std::log10(format.epsilon))));
  while (share < most && !(fits_samples(share) && comparison.would_all_match(rule_for(share))))
    share = std::min(most, share * 10);
  if (share == most && !comparison.would_all_match(rule_for(most))) return {};
  if (is_permutation(comparison)) return {};
  return Diagnosis{
      fmt::format("{} off by at most {:.2g} of the size of the data there",
                  evidence.subject("is", "are"), share),
      "Another order of summation, a fused multiply-add, fast math or a narrower type on the way "
      "does that. If it is acceptable, widen the tolerance."};
}

}  // namespace ferry::verify
