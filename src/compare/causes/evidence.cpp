#include "compare/causes/evidence.hpp"

#include <algorithm>

#include "compare/diff/cancellation.hpp"
#include "core/text.hpp"

namespace ferry::comparison {
namespace {

constexpr std::size_t most_samples = 256;
constexpr std::size_t most_surveyed = 1024;

}  // namespace

Evidence::Evidence(const Diff& failed, const Bitmap* untouched_elements)
    : diff(failed),
      untouched(untouched_elements),
      format(format_of(failed.got.type)),
      region(bounds(failed.wrong, failed.shape)),
      moved_criterion(failed.criterion),
      samples(spread(failed.mismatches(), most_samples)),
      survey(spread(failed.size(), most_surveyed)) {
  moved_criterion.tolerance.nearby *= 2;
  for (std::size_t& sample : samples) sample = failed.nth_wrong(sample);

  const double usual = Tolerance::of(failed.got.type).relative;
  const double allowed = std::max(usual, failed.criterion.tolerance.relative);
  slack = std::min(3 * allowed, excusable_share(allowed));

  // Smooth or periodic data has something close to a slightly wrong value in many places.
  Criterion loose = moved_criterion;
  loose.tolerance.nearby =
      std::max(loose.tolerance.nearby, std::min(16 * loose.tolerance.nearby, 0.01));
  loose.tolerance.relative += 3 * usual;
  const Bitmap is_far_off = misfits(loose, samples, samples);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const bool repeats = i > 0 && std::ranges::equal(failed.got.element(samples[i]),
                                                     failed.got.element(samples[i - 1]));
    const std::size_t others =
        misfits(moved_criterion, Indices(survey.size(), samples[i]), survey).count();
    const double alike = std::max(static_cast<double>(survey.size() - others), 0.25);
    surprises.push_back(
        is_far_off[i] && !repeats ? std::log2(static_cast<double>(survey.size()) / alike) : 0);
  }
}

Bitmap Evidence::misfits(const Criterion& criterion, std::span<const std::size_t> in_got,
                         std::span<const std::size_t> in_want) const {
  Bitmap bits(in_got.size());
  mark(criterion, diff.got.type, diff.got.gather(in_got).data(), diff.want.gather(in_want).data(),
       in_got.size(), bits.words());
  return bits;
}

bool Evidence::suggests(
    const std::function<std::optional<std::size_t>(std::size_t)>& source) const {
  // Most proposals are wrong, and a handful of samples shows it.
  for (const std::size_t step : {samples.size() / 8 + 1, std::size_t{1}}) {
    Indices in_got;
    Indices in_want;
    for (std::size_t i = step / 2; i < samples.size(); i += step) {
      if (const std::optional<std::size_t> from = source(samples[i])) {
        in_got.push_back(samples[i]);
        in_want.push_back(*from);
      }
    }
    // Samples have other neighbours than in the array, so one near zero may fail only here.
    const std::size_t excused = diff.criterion.tolerance.nearby == 0 ? 0 : in_got.size() / 6;
    if (misfits(moved_criterion, in_got, in_want).count() > excused) return false;
    if (step == 1) return !in_got.empty();
  }
  return false;
}

double Evidence::weight(const std::function<bool(std::size_t)>& counts) const {
  double bits = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) bits += counts(samples[i]) ? surprises[i] : 0;
  return bits;
}

double Evidence::weight() const {
  return weight([](std::size_t) { return true; });
}

double Evidence::typical_share() const {
  std::vector<double> shares;
  for (const std::size_t sample : samples) {
    const double share = diff.deviations[sample].share();
    if (std::isfinite(share)) shares.push_back(share);
  }
  return median_of(std::move(shares));
}

bool Evidence::may_be_drift() const {
  const auto error = [&](std::size_t index) {
    return diff.got.real(index) - diff.want.real(index);
  };
  const auto inherits = [&](std::size_t index) {
    return index > 0 && std::abs(error(index) - error(index - 1)) < std::abs(error(index)) / 8;
  };
  const auto heirs = static_cast<std::size_t>(std::ranges::count_if(samples, inherits));
  return !format.is_integer() && typical_share() < std::min(32 * slack, 0.05) &&
         heirs * 4 > samples.size() * 3;
}

std::string Evidence::subject() const {
  const std::size_t count = diff.mismatches();
  std::string place = describe(region, diff.shape);
  if (count == diff.size()) return count == 1 ? "the element" : "all elements";
  if (count == 1) return "the element at " + format_place(samples.front(), diff.shape);
  if (count == volume(region)) return place;
  const bool is_telling = volume(region) < diff.size() - diff.size() / 16;
  if (diff.shape.size() == 1 && is_telling)
    return fmt::format("{} of {}", format_count(count), place);
  return counted(count, "element") + (is_telling ? " in " + place : "");
}

bool Evidence::is_singular() const {
  if (diff.mismatches() != volume(region) || diff.mismatches() == diff.size())
    return diff.mismatches() == 1;
  const Box all = whole(diff.shape);
  const auto side = std::ranges::mismatch(region, all).in1;
  return side->first == side->last;
}

std::string Evidence::subject(std::string_view singular, std::string_view plural) const {
  return fmt::format("{} {}", subject(), is_singular() ? singular : plural);
}

}  // namespace ferry::comparison
