#pragma once

#include <bit>
#include <functional>

#include "compare/diff/deviations.hpp"
#include "compare/diff/marks.hpp"
#include "compare/diff/numbers.hpp"
#include "core/bitmap.hpp"

namespace ferry::comparison {

/// Elements that a thread takes at a time.
constexpr std::size_t chunk = std::size_t{1} << 15;

/// Calls visit(first + n) for each bit n that is set in `word`.
void for_each_bit(std::uint64_t word, std::size_t first, const auto& visit) {
  for (; word != 0; word &= word - 1)
    visit(first + static_cast<std::size_t>(std::countr_zero(word)));
}

/// Which elements of two equally long arrays differ. It borrows both.
class Diff {
 public:
  Diff(const Numbers& got_numbers, const Numbers& want_numbers, const Shape& want_shape,
       const Tolerance& tolerance);

  std::size_t size() const { return want.count; }
  std::size_t mismatches() const { return before_chunk_.back(); }
  /// How many elements match only because their terms have cancelled.
  std::size_t excused() const { return excused_; }
  /// The index of the mismatch that has `rank` others before it.
  std::size_t nth_wrong(std::size_t rank) const;
  std::size_t worst() const;

  /// Sums count(first, last) over the chunks that have a mismatch, on all threads. It stops once
  /// the sum is over `limit`.
  std::size_t sum_chunks(const std::function<std::size_t(std::size_t, std::size_t)>& count,
                         std::size_t limit = SIZE_MAX) const;

  /// Counts the mismatches that fail test(index). It may stop early once the count is over `limit`.
  std::size_t count_failing(const auto& test, std::size_t limit) const {
    const auto count = [&](std::size_t first, std::size_t last) {
      std::size_t failing = 0;
      for (; first < last; first += 64) {
        for_each_bit(wrong.words()[first / 64], first,
                     [&](std::size_t index) { failing += test(index) ? 0U : 1U; });
      }
      return failing;
    };
    return sum_chunks(count, limit);
  }

  /// Whether the mismatches of the chunk that starts at `first` would all pass the criterion
  /// `other`, with `values` in place of the chunk's own.
  bool would_match(const Criterion& other, std::size_t first, const std::byte* values) const;
  bool would_all_match(const Criterion& other) const;

  Numbers got;
  Numbers want;
  Deviations deviations;
  Shape shape;
  Criterion criterion;  ///< Roughly what the verdict allows, for the tests of causes to use.
  Bitmap wrong;

 private:
  struct Chunk {
    std::size_t mismatches = 0;
    long double greatest_error = 0;
  };

  /// Sets `bits` for the elements that `tolerance` fails without the help of its `nearby`.
  std::vector<Chunk> mark_plainly(const Tolerance& tolerance, Bitmap& bits) const;
  void excuse_cancellations(const Tolerance& tolerance, std::vector<Chunk>& chunks);
  /// Clears these bits of `wrong`, and returns how many mismatches are left.
  std::size_t excuse(const Bitmap& bits, std::vector<Chunk>& chunks);

  // How many mismatches lie before each chunk. A last entry has the total.
  std::vector<std::size_t> before_chunk_;
  std::size_t worst_chunk_ = 0;
  std::size_t excused_ = 0;
};

}  // namespace ferry::comparison
