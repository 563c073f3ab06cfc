#include "verify/cancellation.hpp"

#include <array>
#include <atomic>
#include <bit>

#include "core/poison.hpp"
#include "core/thread_pool.hpp"
#include "verify/comparison.hpp"
#include "verify/local_scale.hpp"

namespace ferry::verify {
namespace {

/// Whether a Poisson count with this mean gets so high less than once in 8,000 times, by Chernoff's
/// bound.
bool is_too_many(double count, double mean) {
  return count > mean && count * std::log(count / mean) - count + mean > 9;
}

/// A sample of the elements, which is larger where few show a rounding error, as among masks.
Indices take_survey(const Deviations& deviations, double nearby) {
  const auto shows_rounding = [&](std::size_t index) {
    const Deviation deviation = deviations[index];
    return deviation.error != 0 && deviation.share() <= nearby;
  };
  const Indices survey = spread(deviations.size(), 4096);
  return std::ranges::count_if(survey, shows_rounding) >= 32 ? survey
                                                             : spread(deviations.size(), 1 << 17);
}

/// The rounding errors that the matching elements show.
struct Noise {
  Noise(const Deviations& deviations, const LocalScale& scale, const Indices& survey, double nearby,
        const Format& format) {
    double count = 0;
    double sum = 0;
    double inexact = 0;
    double failing = 0;
    for (const std::size_t index : survey) {
      const Deviation deviation = deviations[index];
      failing += deviation.want != 0 && deviation.share() > nearby;
      if (scale.size_at(index) == 0) continue;
      ++count;
      sum += deviation.share();
      inexact += deviation.error != 0;
      near_misses += deviation.share() > nearby / 2;
    }
    near_misses *= static_cast<double>(deviations.size()) / static_cast<double>(survey.size());
    // In a result that is wrong throughout, a few elements match by chance.
    if (count == 0 || failing > 3 * count + 8) return;
    // The worst of millions of errors is about 15 times their mean. A mean of few is less sure.
    if (inexact != 0) reach = 32 * (1 + 8 / inexact) * sum / count;
    // Storing a result in 16 bits hides the errors of the float32 sums behind it.
    if (format.bytes == 2) reach = std::max(reach, 2e-5);
    reach = std::min(reach, excusable_share(nearby));
  }

  /// The greatest error that is believable, as a share of the local scale.
  double reach = 0;
  /// How many elements need more than half of the tolerance. The survey may have missed a few.
  double near_misses = 2;
};

/// Whether any sum here can have cancelled. If the expected values have one sign and none is zero,
/// as in a softmax, that must show: magnitudes of sums are far less accurate where they are small.
bool may_cancel(const Numbers& want, const Deviations& deviations, const Indices& survey) {
  if (format_of(want.type).parts != 1) return true;
  const Sentinels sentinels(deviations, survey);
  Indices computed = survey;
  std::erase_if(computed, [&](std::size_t index) {
    const Deviation deviation = deviations[index];
    return !std::isfinite(deviation.error) || sentinels.includes(deviation.want);
  });
  const auto all_have_sign = [&](double sign) {
    return std::ranges::all_of(computed, [&](std::size_t at) { return sign * want.real(at) > 0; });
  };
  if (computed.size() < 128 || !(all_have_sign(1) || all_have_sign(-1))) return true;

  std::ranges::sort(computed, {}, [&](std::size_t index) { return deviations[index].want; });
  const auto typical_share = [&](std::size_t count) {
    std::vector<double> shares;
    for (const std::size_t index : std::span(computed).first(count))
      shares.push_back(deviations[index].share());
    return median_of(std::move(shares));
  };
  return typical_share(computed.size() / 32) >= 5 * typical_share(computed.size());
}

class CancellationSearch {
 public:
  CancellationSearch(const Numbers& got, const Numbers& want, const Shape& shape,
                     const Tolerance& tolerance)
      : got_(got),
        tolerance_(tolerance),
        deviations_(got, want),
        survey_(take_survey(deviations_, tolerance.nearby)),
        scale_(deviations_, shape, tolerance.nearby, survey_),
        noise_(deviations_, scale_, survey_, tolerance.nearby, format_of(got.type)),
        may_cancel_(may_cancel(want, deviations_, survey_)),
        excused_(want.count) {}

  Bitmap run(const Bitmap& suspects) {
    if (noise_.reach == 0) return std::move(excused_);
    std::array<std::atomic<std::size_t>, octaves> counts{};
    parallel_pieces(suspects.size(), 32 * chunk, [&](std::size_t first, std::size_t last) {
      // Where suspects are common, streaming all the data is far faster than a miss for each
      // neighbour.
      const bool streams = suspects.count(first, last) > (last - first) / 1024;
      Histogram own{};
      for (; first < last; first += 64) {
        if (streams) deviations_.prefetch(first + scale_.lookahead() + 1024, 64);
        excuse_word(first, suspects.words()[first / 64], own);
      }
      for (std::size_t octave = 0; octave < octaves; ++octave) {
        if (own[octave] != 0) counts[octave] += own[octave];
      }
    });
    Histogram histogram{};
    std::ranges::copy(counts, histogram.begin());
    revoke_what_is_too_common(histogram);
    return std::move(excused_);
  }

 private:
  /// Counts of elements by their relative error: entry n is for 2^n times `nearby` and more.
  static constexpr std::size_t octaves = 64;
  using Histogram = std::array<std::size_t, octaves>;

  /// An expected zero has no size to be relative to, so it is not held to being rare.
  std::optional<std::size_t> octave_of(const Deviation& deviation) const {
    if (deviation.want == 0) return {};
    return std::clamp(std::ilogb(deviation.share() / tolerance_.nearby), 0, int{octaves} - 1);
  }

  void excuse_word(std::size_t first, std::uint64_t suspects, Histogram& histogram) {
    if (suspects == 0) return;
    const bool skips_far_ones = is_mostly_far_off(first, suspects);
    for_each_bit(suspects, first, [&](std::size_t index) {
      const Deviation deviation = deviations_[index];
      if (!std::isfinite(deviation.error) || (skips_far_ones && is_far_off(deviation))) return;
      const double needed = (deviation.error - tolerance_.absolute) / noise_.reach;
      if (deviation.want < needed) {
        // An expected zero may be too rare for the survey to show, as on a diagonal of distances.
        const bool may_have_cancelled = may_cancel_ || deviation.want == 0;
        if (!may_have_cancelled || !scale_.is_at_least(index, needed)) return;
      }
      if (is_poison(index)) return;
      excused_.set(index, index + 1);
      if (const std::optional<std::size_t> octave = octave_of(deviation)) ++histogram[*octave];
    });
  }

  bool is_far_off(const Deviation& deviation) const {
    return deviation.want != 0 && deviation.share() > 16 * excusable_share(tolerance_.nearby);
  }

  /// That much cancellation in one place is too rare to be worth the search for its scale.
  bool is_mostly_far_off(std::size_t first, std::uint64_t suspects) const {
    if (std::popcount(suspects) < 32) return false;
    int count = 0;
    for_each_bit(suspects, first,
                 [&](std::size_t index) { count += is_far_off(deviations_[index]); });
    return count >= 32;
  }

  /// A half's poison is -0.022, as likely a result as any.
  bool is_poison(std::size_t index) const {
    return got_.type != NumberType::float16 &&
           std::ranges::all_of(got_.element(index), [](std::byte byte) { return byte == poison; });
  }

  void revoke_what_is_too_common(const Histogram& histogram) {
    // Independent sums would need a margin of 1. Those of a scan cancel in clusters.
    constexpr double margin = 8;
    std::uint64_t crowded = 0;
    double count = 0;
    for (std::size_t octave = octaves, top = octaves; octave-- > 0;) {
      count += static_cast<double>(histogram[octave]);
      const double expected = std::ldexp(margin * noise_.near_misses, -static_cast<int>(octave));
      if (!is_too_many(count, expected)) continue;
      while (top > octave) crowded |= std::uint64_t{1} << --top;
      count = 0;
    }
    const bool revokes_large = has_too_many_large_ones();
    if (crowded == 0 && !revokes_large) return;
    parallel_pieces(excused_.size(), chunk, [&](std::size_t first, std::size_t last) {
      for (; first < last; first += 64) {
        for_each_bit(excused_.words()[first / 64], first, [&](std::size_t index) {
          const std::optional<std::size_t> octave = octave_of(deviations_[index]);
          if ((octave && (crowded >> *octave & 1) != 0) ||
              (revokes_large && 2 * deviations_[index].want >= scale_.median()))
            excused_.assign(index, index + 1, false);
        });
      }
    });
  }

  /// Whether the element has not cancelled at all, by its neighbours and by the whole array.
  bool is_large(std::size_t index) const {
    const double twice = 2 * deviations_[index].want;
    return twice >= scale_.median() && !scale_.is_at_least(index, twice);
  }

  /// Such an element can only be in the far tail of the errors, well behind the near misses.
  bool has_too_many_large_ones() const {
    const std::size_t total = excused_.count();
    const std::size_t step = total / 256 + 1;
    std::size_t rank = 0;
    std::size_t large = 0;
    for (std::size_t first = 0; first < excused_.size(); first += 64) {
      for_each_bit(excused_.words()[first / 64], first, [&](std::size_t index) {
        if (rank-- != 0) return;
        rank = step - 1;
        large += deviations_[index].share() > tolerance_.nearby && is_large(index);
      });
    }
    return is_too_many(static_cast<double>(large),
                       noise_.near_misses / 8 / static_cast<double>(step));
  }

  Numbers got_;
  Tolerance tolerance_;
  Deviations deviations_;
  Indices survey_;
  LocalScale scale_;
  Noise noise_;
  bool may_cancel_;
  Bitmap excused_;
};

}  // namespace

double excusable_share(double nearby) { return std::max(nearby, std::min(10 * nearby, 1e-4)); }

Bitmap find_cancellations(const Numbers& got, const Numbers& want, const Shape& shape,
                          const Tolerance& tolerance, const Bitmap& suspects) {
  return CancellationSearch(got, want, shape, tolerance).run(suspects);
}

}  // namespace ferry::verify
