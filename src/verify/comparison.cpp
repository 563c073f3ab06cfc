#include "verify/comparison.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/thread_pool.hpp"

namespace ferry::verify {

Comparison::Comparison(const Numbers& got_numbers, const Numbers& want_numbers,
                       const Shape& want_shape, const Tolerance& tolerance)
    : got(got_numbers),
      want(want_numbers),
      shape(want_shape),
      rule{tolerance},
      wrong(size()),
      before_chunk_(divide_up(size(), chunk) + 1) {
  std::vector<long double> errors(before_chunk_.size());
  parallel_pieces(size(), chunk, [&](std::size_t first, std::size_t last) {
    if (std::memcmp(got.at(first), want.at(first), (last - first) * got.element_bytes) == 0) return;
    std::array<std::uint64_t, chunk / 64> words{};
    long double error = 0;
    mark(rule, got.type, got.at(first), want.at(first), last - first, words.data(), &error);
    // The bitmap's pages cost nothing until they are written.
    if (words == decltype(words){}) return;
    std::copy_n(words.begin(), divide_up(last - first, 64), wrong.words() + first / 64);
    before_chunk_[first / chunk + 1] = wrong.count(first, last);
    errors[first / chunk] = error;
  });
  std::partial_sum(before_chunk_.begin(), before_chunk_.end(), before_chunk_.begin());
  if (mismatches() != 0) worst_chunk_ = nth_wrong(0) / chunk;
  for (std::size_t i = worst_chunk_; i < errors.size(); ++i) {
    if (is_worse(errors[i], errors[worst_chunk_])) worst_chunk_ = i;
  }
}

std::size_t Comparison::nth_wrong(std::size_t rank) const {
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

std::size_t Comparison::worst() const {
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

std::size_t Comparison::sum_chunks(
    const std::function<std::size_t(std::size_t, std::size_t)>& count, std::size_t limit) const {
  std::atomic<std::size_t> sum = 0;
  parallel_pieces(size(), chunk, [&](std::size_t first, std::size_t last) {
    if (sum <= limit && before_chunk_[first / chunk] != before_chunk_[first / chunk + 1])
      sum += count(first, last);
  });
  return sum;
}

bool Comparison::would_match(const Rule& other, std::size_t first, const std::byte* values) const {
  const std::size_t count = std::min(chunk, size() - first);
  std::array<std::uint64_t, chunk / 64> words{};
  mark(other, got.type, values, want.at(first), count, words.data());
  std::uint64_t left = 0;
  for (std::size_t i = 0; i < divide_up(count, 64); ++i)
    left |= words[i] & wrong.words()[first / 64 + i];
  return left == 0;
}

bool Comparison::would_all_match(const Rule& other) const {
  const auto fails = [&](std::size_t first, std::size_t) {
    return would_match(other, first, got.at(first)) ? 0U : 1U;
  };
  return sum_chunks(fails, 0) == 0;
}

}  // namespace ferry::verify
