#include "compare/diff/cancellation.hpp"

#include <array>
#include <atomic>
#include <bit>

#include "compare/diff/diff.hpp"
#include "compare/diff/noise.hpp"
#include "core/poison.hpp"
#include "core/thread_pool.hpp"

namespace ferry::comparison {
namespace {

/// Whether a Poisson count with this mean gets so high less than once in 8,000 times, by Chernoff's
/// bound.
bool is_too_many(double count, double mean) {
  return count > mean && count * std::log(count / mean) - count + mean > 9;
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
        noise_(measure_noise(got, want, shape, scale_, survey_, tolerance.nearby)),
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

  bool is_at_floor(const Deviation& deviation) const {
    return deviation.want != 0 && deviation.error <= noise_.floor;
  }

  /// Returns nothing for an element that is exempt from the test of rarity. An expected zero is
  /// exempt, since it has no relative error.
  std::optional<std::size_t> octave_of(const Deviation& deviation) const {
    if (deviation.want == 0 || is_at_floor(deviation)) return {};
    return std::clamp(std::ilogb(deviation.share() / tolerance_.nearby), 0, int{octaves} - 1);
  }

  void excuse_word(std::size_t first, std::uint64_t suspects, Histogram& histogram) {
    if (suspects == 0) return;
    const bool skips_far_ones = is_mostly_far_off(first, suspects);
    for_each_bit(suspects, first, [&](std::size_t index) {
      const Deviation deviation = deviations_[index];
      if (!std::isfinite(deviation.error) || (skips_far_ones && is_far_off(deviation))) return;
      const double needed = (deviation.error - tolerance_.absolute) / noise_.reach;
      if (deviation.want < needed && !is_at_floor(deviation)) {
        // An expected zero may be too rare for the survey to show, as on a diagonal of distances.
        const bool may_have_cancelled = noise_.may_cancel || deviation.want == 0;
        if (!may_have_cancelled || !scale_.is_at_least(index, needed)) return;
      }
      if (is_poison(index)) return;
      excused_.set(index, index + 1);
      if (const std::optional<std::size_t> octave = octave_of(deviation)) ++histogram[*octave];
      if (deviation.want == 0) ++zeros_[got_.real(index) > 0];
    });
  }

  bool is_far_off(const Deviation& deviation) const {
    return deviation.want != 0 && !is_at_floor(deviation) &&
           deviation.share() > 16 * excusable_share(tolerance_.nearby);
  }

  /// That much cancellation in one place is too rare to be worth the search for its scale.
  bool is_mostly_far_off(std::size_t first, std::uint64_t suspects) const {
    if (std::popcount(suspects) < 32) return false;
    int count = 0;
    for_each_bit(suspects, first,
                 [&](std::size_t index) { count += is_far_off(deviations_[index]); });
    return count >= 32;
  }

  /// As a float16, the poison is -0.022, which is as likely a result as any.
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
    const bool revokes_zeros = are_zeros_one_sided();
    if (crowded == 0 && !revokes_large && !revokes_zeros) return;
    parallel_pieces(excused_.size(), chunk, [&](std::size_t first, std::size_t last) {
      for (; first < last; first += 64) {
        for_each_bit(excused_.words()[first / 64], first, [&](std::size_t index) {
          const std::optional<std::size_t> octave = octave_of(deviations_[index]);
          if ((octave && (crowded >> *octave & 1) != 0) ||
              (revokes_zeros && deviations_[index].want == 0) ||
              (revokes_large && 2 * deviations_[index].want >= scale_.median()))
            excused_.assign(index, index + 1, false);
        });
      }
    });
  }

  /// Expected zeros may be many, as in an identity matrix, but a leaking mask misses them all on
  /// one side. So does a correct ReLU, though only where a sum is within its error of zero.
  bool are_zeros_one_sided() const {
    const auto below = static_cast<double>(zeros_[0]);
    const auto above = static_cast<double>(zeros_[1]);
    const double by_chance = 1 + static_cast<double>(excused_.size()) * noise_.reach / 16;
    return is_too_many(std::abs(above - below), by_chance) &&
           std::abs(above - below) > std::min(5 * std::sqrt(above + below), 0.9 * (above + below));
  }

  /// Whether the element has not cancelled at all, by its neighbours and by the whole array.
  bool is_large(std::size_t index) const {
    const double twice = 2 * deviations_[index].want;
    return twice >= scale_.median() && !scale_.is_at_least(index, twice);
  }

  /// A large element that misses can only be in the far tail of the errors, so such elements should
  /// be much rarer than near misses.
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
  Bitmap excused_;
  // How many expected zeros were excused with a negative result, and with a positive one.
  std::array<std::atomic<std::size_t>, 2> zeros_{};
};

}  // namespace

double excusable_share(double nearby) { return std::max(nearby, std::min(10 * nearby, 1e-4)); }

Bitmap find_cancellations(const Numbers& got, const Numbers& want, const Shape& shape,
                          const Tolerance& tolerance, const Bitmap& suspects) {
  return CancellationSearch(got, want, shape, tolerance).run(suspects);
}

}  // namespace ferry::comparison
