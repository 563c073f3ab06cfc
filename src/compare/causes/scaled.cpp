#include <algorithm>
#include <array>

#include "compare/causes/causes.hpp"
#include "compare/diff/cancellation.hpp"

namespace ferry::comparison {
namespace {

using Constant = std::complex<double>;

/// "2.0", "0.125", "1e-09"
std::string format_constant(Constant value) {
  if (value.imag() != 0) return format_value(value, NumberType::complex128);
  const std::string text = fmt::format("{:.15g}", value.real());
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

double with_digits(double value, int digits) {
  return std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
}

/// Returns the simplest number near `estimate` that fits: one with few digits, or whose inverse has
/// few.
std::optional<Constant> simplest(Constant estimate, const auto& fits) {
  for (int digits = 1; digits <= 17; ++digits) {
    const double faint = std::abs(estimate) * std::pow(10.0, -digits);
    const auto shorten = [&](double part) {
      return std::abs(part) < faint ? 0 : with_digits(part, digits);
    };
    const Constant plain(shorten(estimate.real()), shorten(estimate.imag()));
    if (fits(plain)) return plain;
    if (plain.imag() != 0 || plain.real() == 0) continue;
    const double divisor = with_digits(1 / estimate.real(), digits);
    if (divisor == std::round(divisor) && fits(1 / divisor)) return 1 / divisor;
  }
  return {};
}

std::optional<Constant> median(const Evidence& evidence, const auto& relation) {
  std::array<std::vector<double>, 2> parts;
  for (const std::size_t sample : evidence.samples) {
    const Constant value(relation(evidence.diff.got[sample], evidence.diff.want[sample]));
    if (!is_finite(value)) continue;
    parts[0].push_back(value.real());
    parts[1].push_back(value.imag());
  }
  if (parts[0].empty()) return {};
  for (std::vector<double>& part : parts) std::ranges::sort(part);
  return Constant(parts[0][parts[0].size() / 2], parts[1][parts[1].size() / 2]);
}

/// Returns whether a fitted constant is more than chance, given that any one sample fits some
/// constant. `slack` gives the error that the fit allows at a sample.
bool is_beyond_chance(const Evidence& evidence, const auto& slack) {
  const Diff& diff = evidence.diff;
  double sum = 0;
  double most = 0;
  std::size_t beyond_rounding = 0;
  for (const std::size_t sample : evidence.samples) {
    const auto effect = static_cast<double>(std::abs(diff.got[sample] - diff.want[sample]));
    const auto size = static_cast<double>(std::abs(diff.want[sample]));
    const double bits = std::log2(effect / slack(size));
    if (!std::isfinite(bits) || bits < 0) continue;
    sum += bits;
    most = std::max(most, bits);
    beyond_rounding += effect > 4 * evidence.format.epsilon * size;
  }
  const bool is_all = diff.mismatches() == diff.size();
  return beyond_rounding * 4 > evidence.samples.size() && diff.mismatches() > 2 &&
         sum - most >= (is_all ? 4 : convincing);
}

Diagnosis times(const Evidence& evidence, Constant factor) {
  const std::string subject = evidence.subject("is", "are");
  if (factor == -1.0) {
    return {evidence.subject("has", "have") + " the wrong sign",
            "A subtraction has its operands the wrong way round, or a direction is reversed."};
  }
  const char* const advice =
      "A normalisation is missing or applied twice, or each term is added more than once.";
  if (factor.imag() != 0 || factor.real() < 0)
    return {fmt::format("{} the expected times {}", subject, format_constant(factor)), advice};
  const double divisor = with_digits(1 / factor.real(), 12);
  if (factor.real() < 1 && divisor != with_digits(divisor, 6))
    return {fmt::format("{} {} times the expected", subject, format_constant(factor)), advice};
  return {factor.real() > 1
              ? fmt::format("{} {} times too large", subject, format_constant(factor))
              : fmt::format("{} {} times too small", subject, format_constant(divisor)),
          advice};
}

Diagnosis plus(const Evidence& evidence, const std::string& offset) {
  const std::string amount = offset.starts_with('-') && !offset.ends_with('i')
                                 ? "minus " + offset.substr(1)
                                 : "plus " + offset;
  return {fmt::format("{} the expected {}", evidence.subject("is", "are"), amount),
          "An accumulator did not start at zero, or a term is added twice or left out."};
}

/// The error that a fit leaves must be far below the error that it explains, or noise would fit.
Answer test_floats(const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  const NumberFormat& format = evidence.format;
  const Tolerance& given = diff.criterion.tolerance;
  const double usual = std::max(given.relative, Tolerance::of(diff.got.type).relative);
  const double least_step = format.least_normal * format.epsilon;
  const double margin = evidence.may_be_drift() ? 32 : 4;
  const auto fits_samples = [&](const Criterion& criterion) {
    return evidence.misfits(criterion, evidence.samples, evidence.samples).count() <=
           evidence.samples.size() / 32;
  };

  const auto by_factor = [&](Constant factor) {
    const double share = std::min(usual, std::abs(1.0 - 1.0 / factor) / margin);
    const double absolute =
        given.absolute * std::min(std::abs(factor - 1.0) / margin, std::abs(factor));
    const double nearby = std::min(excusable_share(usual), std::abs(1.0 - 1.0 / factor) / margin);
    return Criterion{{.relative = share, .absolute = absolute + least_step, .nearby = nearby},
                     factor};
  };
  const auto by_offset = [&](Constant offset) {
    const double absolute = given.absolute + usual * std::abs(offset);
    return Criterion{
        .tolerance = {.relative = usual, .absolute = absolute, .nearby = excusable_share(usual)},
        .offset = offset,
        .cap = std::abs(offset) / margin,
        .excuses_fills = true};
  };
  // A short number that only just fits the samples may not fit the rest.
  const auto fit = [&](const auto& relation, const auto& rule_for) -> std::optional<Constant> {
    const std::optional<Constant> estimate = median(evidence, relation);
    if (!estimate || *estimate == 0.0 || !fits_samples(rule_for(*estimate))) return {};
    int tests = 0;
    const std::optional<Constant> found = simplest(*estimate, [&](Constant value) {
      return value != 0.0 && fits_samples(rule_for(value)) && ++tests <= 3 &&
             diff.would_all_match(rule_for(value));
    });
    return found || !diff.would_all_match(rule_for(*estimate)) ? found : estimate;
  };

  if (const std::optional<Constant> factor = fit(std::divides(), by_factor)) {
    const double share = by_factor(*factor).tolerance.relative * std::abs(*factor);
    // A sum that is twice too large is worth saying, though it is only one number.
    const double size = std::max(std::abs(*factor), 1 / std::abs(*factor));
    const bool is_plain = diff.size() == diff.mismatches() && share < 1e-3 && factor->imag() == 0 &&
                          size == std::round(size);
    if (is_plain || is_beyond_chance(evidence, [&](double want) { return share * want; }))
      return times(evidence, *factor);
  }
  if (const std::optional<Constant> offset = fit(std::minus(), by_offset)) {
    const double size = std::abs(*offset);
    const auto slack = [&](double want) { return std::min(size / margin, usual * (want + size)); };
    if (is_beyond_chance(evidence, slack)) return plus(evidence, format_constant(*offset));
  }
  return {};
}

/// Returns the multiplicative inverse modulo 2^64.
std::uint64_t inverse_of_odd(std::uint64_t odd) {
  std::uint64_t inverse = odd;
  for (int bits = 3; bits < 64; bits *= 2) inverse *= 2 - odd * inverse;
  return inverse;
}

/// Allows for integers that wrap round, and for a fractional factor that is rounded either way.
template <class T>
Answer test_integers(const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  const auto all_fit = [&](const auto& fits) {
    const auto test = [fits, got = diff.got, want = diff.want](std::size_t index) {
      return fits(got.as<T>(index), want.as<T>(index));
    };
    return std::ranges::all_of(evidence.samples, test) && diff.count_failing(test, 0) == 0;
  };
  const auto bits = [](T value) { return static_cast<std::uint64_t>(value); };
  const auto got = [&](std::size_t index) { return bits(diff.got.as<T>(index)); };
  const auto want = [&](std::size_t index) { return bits(diff.want.as<T>(index)); };
  using Signed = std::make_signed_t<T>;
  if (!is_beyond_chance(evidence, [](double) { return 0.25; })) return {};

  const std::optional<Constant> ratio = median(evidence, std::divides());
  const auto odd =
      std::ranges::find_if(evidence.samples, [&](std::size_t at) { return want(at) % 2 == 1; });
  const std::uint64_t factor =
      odd != evidence.samples.end()
          ? got(*odd) * inverse_of_odd(want(*odd))
          : static_cast<std::uint64_t>(std::llround(ratio.value_or(0).real()));
  const std::uint64_t offset = got(evidence.samples[0]) - want(evidence.samples[0]);
  const auto fits_with = [&](std::uint64_t by, std::uint64_t more) {
    return all_fit(
        [=](T value, T wanted) { return value == static_cast<T>(bits(wanted) * by + more); });
  };
  const auto short_factor = std::int64_t{static_cast<Signed>(factor)};
  const auto short_offset = std::int64_t{static_cast<Signed>(offset)};
  // If the elements are all equal, both a factor and an offset fit. Prefer the offset when the
  // factor holds only by wrapping.
  const bool is_plain = ratio == static_cast<double>(short_factor);
  if (!is_plain && fits_with(1, offset)) return plus(evidence, std::to_string(short_offset));
  if (fits_with(factor, 0)) return times(evidence, static_cast<double>(short_factor));
  if (is_plain && fits_with(1, offset)) return plus(evidence, std::to_string(short_offset));

  const std::size_t largest = std::ranges::max(
      evidence.samples, {}, [&](std::size_t at) { return std::abs(diff.want[at]); });
  const Constant estimate(diff.got[largest] / diff.want[largest]);
  if (!is_finite(estimate) || !is_beyond_chance(evidence, [](double) { return 2.0; })) return {};
  const std::optional<Constant> fraction = simplest(estimate, [&](Constant value) {
    return all_fit([by = value.real()](T rounded, T wanted) {
      const double exact = by * static_cast<double>(wanted);
      return std::abs(static_cast<double>(rounded) - exact) < 1 + std::abs(exact) * 0x1p-22;
    });
  });
  return fraction && std::abs(*fraction - 1.0) > 0x1p-16 ? Answer(times(evidence, *fraction))
                                                         : Answer();
}

}  // namespace

Answer test_scaled(const Evidence& evidence) {
  if (evidence.diff.got.type == NumberType::boolean) return {};
  const Answer answer = visit_type(evidence.diff.got.type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      return test_integers<T>(evidence);
    } else {
      return test_floats(evidence);
    }
  });
  // Swapping a small integer's bytes multiplies it.
  return answer && !test_byte_order(evidence) ? answer : Answer();
}

}  // namespace ferry::comparison
