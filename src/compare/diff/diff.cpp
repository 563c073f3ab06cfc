#include "compare/diff/diff.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "compare/diff/cancellation.hpp"
#include "core/arithmetic.hpp"
#include "core/thread_pool.hpp"

namespace ferry::comparison {
namespace {

/// Subnormal numbers have too few digits for a relative tolerance, so they get that of the least
/// normal number.
Tolerance with_subnormals(Tolerance tolerance, NumberType type) {
  tolerance.absolute += tolerance.nearby * format_of(type).least_normal;
  return tolerance;
}

}  // namespace

Diff::Diff(const Numbers& got_numbers, const Numbers& want_numbers, const Shape& want_shape,
           const Tolerance& tolerance)
    : got(got_numbers),
      want(want_numbers),
      deviations(got, want),
      shape(want_shape),
      criterion{with_subnormals(tolerance, got.type)},
      wrong(size()),
      before_chunk_{0} {
  criterion.tolerance.nearby = excusable_share(tolerance.nearby);
  std::vector<Chunk> chunks = mark_plainly(tolerance, wrong);
  const auto has_mismatches = [](const Chunk& each) { return each.mismatches != 0; };
  if (tolerance.nearby != 0 && !format_of(got.type).is_integer() &&
      std::ranges::any_of(chunks, has_mismatches))
    excuse_cancellations(tolerance, chunks);

  for (std::size_t i = 0; i < chunks.size(); ++i) {
    const bool is_worst = mismatches() == 0 ||
                          is_worse(chunks[i].greatest_error, chunks[worst_chunk_].greatest_error);
    if (has_mismatches(chunks[i]) && is_worst) worst_chunk_ = i;
    before_chunk_.push_back(mismatches() + chunks[i].mismatches);
  }
}

std::vector<Diff::Chunk> Diff::mark_plainly(const Tolerance& tolerance, Bitmap& bits) const {
  Criterion plain{with_subnormals(tolerance, got.type)};
  plain.tolerance.relative = std::max(tolerance.relative, tolerance.nearby);
  plain.tolerance.nearby = 0;
  std::vector<Chunk> chunks(divide_up(size(), chunk));
  parallel_pieces(size(), chunk, [&](std::size_t first, std::size_t last) {
    if (std::memcmp(got.at(first), want.at(first), (last - first) * got.element_bytes) == 0) return;
    std::array<std::uint64_t, chunk / 64> words{};
    long double error = 0;
    mark(plain, got.type, got.at(first), want.at(first), last - first, words.data(), &error);
    // The bitmap's pages cost nothing until they are written.
    if (words == decltype(words){}) return;
    std::copy_n(words.begin(), divide_up(last - first, 64), bits.words() + first / 64);
    chunks[first / chunk] = {bits.count(first, last), error};
  });
  return chunks;
}

void Diff::excuse_cancellations(const Tolerance& tolerance, std::vector<Chunk>& chunks) {
  if (excuse(find_cancellations(got, want, shape, tolerance, wrong), chunks) == 0) return;
  // Excusing rests on statistics of the matching elements, so a wider tolerance could excuse less.
  // To prevent that, whatever a narrower default tolerance excuses is excused too. That includes
  // the defaults of coarser types, which an array keeps when it is converted.
  using enum NumberType;
  for (const NumberType type : {float64, float32, float16, bfloat16}) {
    const Tolerance usual = Tolerance::of(type);
    const bool is_narrower =
        usual.nearby < tolerance.nearby ||
        (usual.nearby == tolerance.nearby &&
         (usual.relative < tolerance.relative || tolerance.absolute != 0 || tolerance.ulps != 0));
    if (!is_narrower || usual.nearby < Tolerance::of(got.type).nearby) continue;
    Bitmap suspects(size());
    mark_plainly(usual, suspects);
    if (excuse(find_cancellations(got, want, shape, usual, suspects), chunks) == 0) return;
  }
}

std::size_t Diff::excuse(const Bitmap& bits, std::vector<Chunk>& chunks) {
  std::atomic<std::size_t> cleared = 0;
  std::atomic<std::size_t> left = 0;
  parallel_pieces(size(), chunk, [&](std::size_t first, std::size_t last) {
    Chunk& own = chunks[first / chunk];
    if (own.mismatches == 0 || bits.find(true, first, last) == last) {
      left += own.mismatches;
      return;
    }
    Chunk rest;
    for (; first < last; first += 64) {
      std::uint64_t& word = wrong.words()[first / 64];
      word &= ~bits.words()[first / 64];
      for_each_bit(word, first, [&](std::size_t index) {
        const double error = deviations[index].error;
        if (is_worse(error, rest.greatest_error)) rest.greatest_error = error;
        ++rest.mismatches;
      });
    }
    cleared += own.mismatches - rest.mismatches;
    left += rest.mismatches;
    own = rest;
  });
  excused_ += cleared;
  return left;
}

std::size_t Diff::nth_wrong(std::size_t rank) const {
  const auto holder = std::ranges::upper_bound(before_chunk_, rank) - 1;
  rank -= *holder;
  for (auto first = static_cast<std::size_t>(holder - before_chunk_.begin()) * chunk;;
       first += 64) {
    std::uint64_t word = wrong.words()[first / 64];
    const auto count = static_cast<std::size_t>(std::popcount(word));
    if (rank < count) {
      for (; rank > 0; --rank) word &= word - 1;
      return first + static_cast<std::size_t>(std::countr_zero(word));
    }
    rank -= count;
  }
}

std::size_t Diff::worst() const {
  const std::size_t end = std::min(size(), (worst_chunk_ + 1) * chunk);
  std::size_t worst = 0;
  long double greatest = -1;
  for (std::size_t i = worst_chunk_ * chunk; i < end; ++i) {
    if (!wrong[i]) continue;
    const long double error = std::abs(got[i] - want[i]);
    if (!is_worse(error, greatest)) continue;
    worst = i;
    greatest = error;
  }
  return worst;
}

std::size_t Diff::sum_chunks(const std::function<std::size_t(std::size_t, std::size_t)>& count,
                             std::size_t limit) const {
  std::atomic<std::size_t> sum = 0;
  parallel_pieces(size(), chunk, [&](std::size_t first, std::size_t last) {
    if (sum <= limit && before_chunk_[first / chunk] != before_chunk_[first / chunk + 1])
      sum += count(first, last);
  });
  return sum;
}

bool Diff::would_match(const Criterion& other, std::size_t first, const std::byte* values) const {
  const std::size_t count = std::min(chunk, size() - first);
  std::array<std::uint64_t, chunk / 64> words{};
  mark(other, got.type, values, want.at(first), count, words.data());
  std::uint64_t left = 0;
  for (std::size_t i = 0; i < divide_up(count, 64); ++i)
    left |= words[i] & wrong.words()[first / 64 + i];
  return left == 0;
}

bool Diff::would_all_match(const Criterion& other) const {
  const auto fails = [&](std::size_t first, std::size_t) {
    return would_match(other, first, got.at(first)) ? 0U : 1U;
  };
  return sum_chunks(fails, 0) == 0;
}

}  // namespace ferry::comparison
