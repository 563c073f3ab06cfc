#include "compare/diff/noise.hpp"

#include <array>

#include "compare/diff/cancellation.hpp"

namespace ferry::comparison {
namespace {

double sign(double number) { return static_cast<double>((number > 0) - (number < 0)); }

/// The mean of those signs that are not zero.
double mean_sign(const Indices& indices, const auto& number_at) {
  double sum = 0;
  double count = 0;
  for (const std::size_t index : indices) {
    sum += sign(number_at(index));
    count += std::abs(sign(number_at(index)));
  }
  return count == 0 ? 0 : sum / count;
}

double median_at(std::span<const std::size_t> indices, const auto& number_at) {
  std::vector<double> numbers;
  for (const std::size_t index : indices) numbers.push_back(number_at(index));
  return median_of(std::move(numbers));
}

class NoiseSurvey {
 public:
  NoiseSurvey(const Numbers& got, const Numbers& want, const LocalScale& scale,
              const Indices& survey, double nearby)
      : got_(got),
        want_(want),
        deviations_(got, want),
        scale_(scale),
        survey_(survey),
        nearby_(nearby) {}

  Noise run(const Shape& shape) const {
    Noise noise = from_matches();
    if (noise.reach == 0 || format_of(got_.type).parts != 1) return noise;

    Indices small_misses = survey_;
    std::erase_if(small_misses, [&](std::size_t index) {
      const Deviation deviation = deviations_[index];
      return deviation.want == 0 || deviation.share() <= nearby_ ||
             !(deviation.error <= noise.reach * scale_.median());
    });
    if (are_systematic(small_misses, shape)) return {};
    noise.may_cancel = may_cancel();
    noise.floor = find_floor(small_misses);
    return noise;
  }

 private:
  double error_at(std::size_t index) const { return got_.real(index) - want_.real(index); }

  Noise from_matches() const {
    Noise noise;
    double count = 0;
    double sum = 0;
    double inexact = 0;
    double failing = 0;
    for (const std::size_t index : survey_) {
      const Deviation deviation = deviations_[index];
      failing += deviation.want != 0 && deviation.share() > nearby_;
      if (scale_.size_at(index) == 0) continue;
      ++count;
      sum += deviation.share();
      inexact += deviation.error != 0;
      noise.near_misses += deviation.share() > nearby_ / 2;
    }
    noise.near_misses *=
        static_cast<double>(deviations_.size()) / static_cast<double>(survey_.size());
    // In a result that is wrong throughout, a few elements match by chance.
    if (count == 0 || failing > 3 * count + 8) return noise;
    // The worst of millions of errors is about 15 times their mean. A mean of few is less sure.
    if (inexact != 0) noise.reach = 32 * (1 + 8 / inexact) * sum / count;
    // Storing a result in 16 bits hides the errors of the float32 sums behind it.
    if (format_of(got_.type).bytes == 2) noise.reach = std::max(noise.reach, 2e-5);
    noise.reach = std::min(noise.reach, excusable_share(nearby_));
    return noise;
  }

  /// Whether many elements miss, and all to one side, as they do by an offset. The tolerance of a
  /// 16-bit result is wide enough to hide a whole bias vector, so there one side for each row or
  /// column counts too. In float32, the rounded mean of a layer norm does just that.
  bool are_systematic(const Indices& misses, const Shape& shape) const {
    const bool is_narrow = format_of(got_.type).bytes == 2;
    if (misses.size() < std::max<std::size_t>(32, survey_.size() / (is_narrow ? 32 : 8)))
      return false;
    const auto error = [&](std::size_t index) { return error_at(index); };
    const bool is_one_sided = std::abs(mean_sign(misses, error)) > 0.8;
    const Indices strides = strides_of(shape);
    const auto shares_errors = [&](std::size_t stride) {
      const auto agreement = [&](std::size_t index) {
        return sign(error_at(index)) * error_at((index + stride) % deviations_.size());
      };
      return stride < deviations_.size() && mean_sign(misses, agreement) > 0.7;
    };
    // Each sum of a scan inherits the error of the one before it.
    const auto is_smooth = [&](std::size_t stride) {
      const auto step = [&](std::size_t index) {
        const double size =
            std::abs(want_.real(index) - want_.real((index + stride) % want_.count));
        return std::isnan(size) ? INFINITY : size;
      };
      return stride < deviations_.size() && median_at(misses, step) < scale_.median() / 4;
    };
    return (is_one_sided || (is_narrow && std::ranges::any_of(strides, shares_errors))) &&
           std::ranges::none_of(strides, is_smooth);
  }

  /// If the expected values have one sign and none is zero, as in a softmax, cancellation must
  /// show: the magnitudes of sums are far less accurate where they are small.
  bool may_cancel() const {
    const Sentinels sentinels(deviations_, survey_);
    Indices computed = survey_;
    std::erase_if(computed, [&](std::size_t index) {
      const auto [got, want, error] = deviations_[index];
      return !std::isfinite(error) || (error == 0 && sentinels.includes(want));
    });
    const auto all_have_sign = [&](double side) {
      return std::ranges::all_of(computed,
                                 [&](std::size_t index) { return side * want_.real(index) > 0; });
    };
    if (computed.size() < 128 || !(all_have_sign(1) || all_have_sign(-1))) return true;

    std::ranges::sort(computed, {}, [&](std::size_t index) { return deviations_[index].want; });
    const auto share = [&](std::size_t index) { return deviations_[index].share(); };
    const double usual = median_at(computed, share);
    // In a log-softmax, only the largest logit of each row cancels.
    return std::ranges::any_of(std::array{32U, 256U}, [&](std::size_t one_in) {
      const std::size_t count = std::max<std::size_t>(computed.size() / one_in, 7);
      return median_at(std::span(computed).first(count), share) > 5 * usual;
    });
  }

  /// Sorts the misses into bands by their relative error, from `nearby` up to a half. A floor shows
  /// as misses in each band, all with about one absolute error, in both directions. The errors
  /// of a bug are in proportion to their elements, or have one sign.
  double find_floor(const Indices& misses) const {
    std::array<Indices, 3> bands;
    const double width = std::log(0.5 / nearby_) / bands.size();
    // Chance too would fill bands that are narrow, and would give each 1 / e^width of the last.
    if (width < 3) return 0;
    for (const std::size_t index : misses) {
      const double band = std::log(deviations_[index].share() / nearby_) / width;
      if (band < bands.size()) bands[static_cast<std::size_t>(band)].push_back(index);
    }
    double least = INFINITY;
    double most = 0;
    Indices all;
    for (const Indices& band : bands) {
      if (band.size() < 2) return 0;
      const double error = median_at(band, [&](std::size_t at) { return deviations_[at].error; });
      least = std::min(least, error);
      most = std::max(most, error);
      all.insert(all.end(), band.begin(), band.end());
    }
    const double lean = mean_sign(all, [&](std::size_t index) { return error_at(index); });
    const bool thins_out_slowly =
        bands[1].size() >= std::max<std::size_t>(bands[0].size() / 8, 4) &&
        bands[2].size() <= 2 * bands[1].size() + 4;
    return thins_out_slowly && most <= 8 * least && std::abs(lean) < 0.9 ? 8 * most : 0;
  }

  Numbers got_;
  Numbers want_;
  Deviations deviations_;
  const LocalScale& scale_;
  const Indices& survey_;
  double nearby_;
};

}  // namespace

Indices take_survey(const Deviations& deviations, double nearby) {
  const auto shows_rounding = [&](std::size_t index) {
    const Deviation deviation = deviations[index];
    return deviation.error != 0 && deviation.share() <= nearby;
  };
  const Indices survey = spread(deviations.size(), 4096);
  return std::ranges::count_if(survey, shows_rounding) >= 32 ? survey
                                                             : spread(deviations.size(), 1 << 17);
}

Noise measure_noise(const Numbers& got, const Numbers& want, const Shape& shape,
                    const LocalScale& scale, const Indices& survey, double nearby) {
  return NoiseSurvey(got, want, scale, survey, nearby).run(shape);
}

}  // namespace ferry::comparison
