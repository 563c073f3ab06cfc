#include <algorithm>
#include <atomic>

#include "compare/causes/causes.hpp"
#include "compare/causes/fingerprint.hpp"
#include "core/thread_pool.hpp"

namespace ferry::comparison {
namespace {

/// Values that were computed twice differ a little, and can be paired only by sorting. Where many
/// are alike, any two arrays of the same distribution would pair up.
bool pairs_up_when_sorted(const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  const std::size_t count = diff.mismatches();
  if (evidence.format.is_integer() || count > std::size_t{1} << 18) return false;
  const double surprise = evidence.weight() / static_cast<double>(evidence.samples.size());
  if (evidence.weight() < 1.5 * convincing || surprise < std::log2(count) / 2 + 2) return false;

  const auto sorted = [&](const Numbers& numbers) {
    std::vector<std::pair<double, std::size_t>> keyed;
    diff.wrong.for_each_run(true, 0, diff.size(), [&](std::size_t first, std::size_t last) {
      for (; first < last; ++first) {
        const auto key = static_cast<double>(numbers[first].real());
        keyed.emplace_back(std::isnan(key) ? INFINITY : key, first);
      }
    });
    std::ranges::sort(keyed);
    Indices order;
    for (const auto& [key, index] : keyed) order.push_back(index);
    return order;
  };
  return evidence.misfits(evidence.moved_criterion, sorted(diff.got), sorted(diff.want)).count() ==
         0;
}

std::string describe_order(const Evidence& evidence) {
  const Diff& diff = evidence.diff;
  const Shape& shape = diff.shape;
  if (diff.mismatches() == 2) {
    return fmt::format("the elements at {} and {} have changed places",
                       format_place(evidence.samples[0], shape),
                       format_place(evidence.samples[1], shape));
  }
  const auto mirrors = [&](std::size_t extent, std::size_t stride) {
    const auto source = [=](std::size_t index) {
      return index + (extent - 1 - 2 * (index / stride % extent)) * stride;
    };
    const auto fails = [&](std::size_t first, std::size_t last) {
      Indices in_got;
      Indices in_want;
      for (; first < last; ++first) {
        in_got.push_back(first);
        in_want.push_back(source(first));
      }
      return evidence.misfits(evidence.moved_criterion, in_got, in_want).count();
    };
    // This only adds detail to the message, so it is skipped for large arrays.
    return diff.size() <= 256 * chunk && evidence.suggests(source) &&
           diff.sum_chunks(fails, 0) == 0;
  };
  if (mirrors(diff.size(), 1)) return "the result is the expected one backwards";
  const Indices strides = strides_of(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (mirrors(shape[axis], strides[axis]))
      return fmt::format("the {}s{} are in reverse order", step_name(axis, shape),
                         of_axis(axis, shape));
  }
  return evidence.subject("holds", "hold") + " the expected values in another order";
}

}  // namespace

bool is_permutation(const Diff& diff) {
  // Either sum is enough. A value may have moved onto a nearly equal one, which upsets of_wrong, or
  // the values that stayed may differ by rounding, which upsets of_all.
  std::atomic<std::uint64_t> of_all = 0;
  std::atomic<std::uint64_t> of_wrong = 0;
  parallel_pieces(diff.size(), chunk, [&](std::size_t first, std::size_t last) {
    const Numbers got = diff.got;
    const Numbers want = diff.want;
    if (std::memcmp(got.at(first), want.at(first), (last - first) * got.element_bytes) == 0) return;
    const Fingerprints has = fingerprint(got, first, last, diff.wrong.words());
    const Fingerprints needs = fingerprint(want, first, last, diff.wrong.words());
    of_all += has.of_all - needs.of_all;
    of_wrong += has.of_marked - needs.of_marked;
  });
  return of_all == 0 || of_wrong == 0;
}

Answer test_reordered(const Evidence& evidence) {
  if (!is_permutation(evidence.diff) && !pairs_up_when_sorted(evidence)) return {};
  return Diagnosis{describe_order(evidence),
                   "The values are computed rightly and stored wrongly: see the output's index. If "
                   "atomics deal out the places, sort both sides first."};
}

}  // namespace ferry::comparison
