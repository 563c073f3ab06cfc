// When a sum overflows and then serves as a divisor, its largest terms become NaN, since they are
// infinite too, and all the others become zero. That happens in a softmax that does not subtract
// its maximum.
#include <algorithm>

#include "compare/causes/causes.hpp"

namespace ferry::comparison {
namespace {

/// Whether a larger element in the same line along `axis` is not finite.
bool lies_beside_overflow(const Diff& diff, std::size_t index, std::size_t axis) {
  constexpr std::size_t farthest = 1 << 16;
  const std::size_t stride = strides_of(diff.shape)[axis];
  const std::size_t extent = diff.shape[axis];
  const std::size_t position = index / stride % extent;
  const double size = diff.deviations[index].want;
  const auto has_overflowed = [&](std::size_t at) {
    const Deviation other = diff.deviations[at];
    return !std::isfinite(other.got) && other.want > size;
  };
  // The search ends at a result that is neither zero nor NaN, since that has another divisor.
  const auto search = [&](std::size_t steps, std::size_t step) {
    for (std::size_t at = index + step; steps-- > 0; at += step) {
      if (diff.deviations[at].got != 0) return has_overflowed(at);
    }
    return false;
  };
  return search(std::min(position, farthest), -stride) ||
         search(std::min(extent - 1 - position, farthest), stride);
}

}  // namespace

Answer test_overflow(const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  if (evidence.format.is_integer()) return {};
  const bool has_infinity = std::isinf(diff.deviations[diff.worst()].got);
  if (const std::optional<NumberType> type = has_infinity ? narrowed_to(evidence) : std::nullopt) {
    return Diagnosis{
        fmt::format("the data has passed through {}, and its largest values have become infinite",
                    to_string(*type)),
        "Keep it in a type with more range, or scale it down first."};
  }
  // Lines that come close to overflowing lose a little precision.
  const auto fits = [&](std::size_t index) {
    const auto [got, want, error] = diff.deviations[index];
    return got == 0 || !std::isfinite(got) ||
           error <= 8 * evidence.slack * want + evidence.format.least_normal;
  };
  if (!std::ranges::all_of(evidence.samples, fits)) return {};

  Indices zeros = evidence.samples;
  std::erase_if(zeros, [&](std::size_t index) { return diff.deviations[index].got != 0; });
  const auto explains_zeros = [&](std::size_t axis) {
    const Indices probes = spread(zeros.size(), 32);
    const auto count = std::ranges::count_if(
        probes, [&](std::size_t probe) { return lies_beside_overflow(diff, zeros[probe], axis); });
    return static_cast<std::size_t>(count) * 2 > probes.size();
  };
  bool is_explained = false;
  for (std::size_t axis = 0; axis < diff.shape.size(); ++axis)
    is_explained = is_explained || explains_zeros(axis);
  if (!is_explained || diff.count_failing(fits, 0) != 0) return {};

  const std::size_t count = diff.count_failing(
      [&](std::size_t index) { return std::isfinite(diff.deviations[index].got); }, SIZE_MAX);
  return Diagnosis{
      fmt::format("{} NaN or infinite, and the smaller ones beside {} are zero",
                  counted(count, "element") + (count == 1 ? " is" : " are"),
                  count == 1 ? "it" : "them"),
      fmt::format(
          "A sum was too large for {}, and then served as a divisor. In a softmax, subtract "
          "the maximum before taking exponentials.",
          evidence.format.name)};
}

}  // namespace ferry::comparison
