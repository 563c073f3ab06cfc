#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace ferry {

/// A fixed-size array of bits. All ranges are half-open: [first, last).
class Bitmap {
 public:
  Bitmap() = default;
  explicit Bitmap(std::size_t size);

  std::size_t size() const { return size_; }
  bool operator[](std::size_t index) const { return (words_[index / 64] >> index % 64 & 1) != 0; }

  /// Bit i is bit i % 64 of word i / 64.
  std::uint64_t* words() { return words_.get(); }
  const std::uint64_t* words() const { return words_.get(); }
  /// The 64 bits from `first` on, with zeros past the end.
  std::uint64_t word_from(std::size_t first) const {
    const std::uint64_t low = words_[first / 64] >> first % 64;
    return first % 64 == 0 ? low : low | words_[first / 64 + 1] << (64 - first % 64);
  }

  bool all(std::size_t first, std::size_t last) const {
    if (!is_short(first, last)) return find(false, first, last) == last;
    return (~words_[first / 64] & short_mask(first, last)) == 0;
  }

  void set(std::size_t first, std::size_t last) {
    if (!is_short(first, last)) return assign(first, last, true);
    words_[first / 64] |= short_mask(first, last);
  }

  void assign(std::size_t first, std::size_t last, bool value);
  std::size_t count(std::size_t first, std::size_t last) const;
  std::size_t count() const { return count(0, size_); }
  /// Returns the index of the first bit that has `value`, or `last` if there is none.
  std::size_t find(bool value, std::size_t first, std::size_t last) const;
  /// Returns the index of the last set bit, or `last` if there is none.
  std::size_t find_last(std::size_t first, std::size_t last) const;
  /// Takes the range as rows of `period` bits, and sets a bit for each column that has `value`.
  Bitmap fold(bool value, std::size_t first, std::size_t last, std::size_t period) const;

  /// Calls visit(first, last) for each run of bits that have `value`. `visit` may change that run.
  void for_each_run(bool value, std::size_t first, std::size_t last, auto visit) const {
    while ((first = find(value, first, last)) < last) {
      const std::size_t end = find(!value, first, last);
      visit(first, end);
      first = end;
    }
  }

 private:
  static bool is_short(std::size_t first, std::size_t last) {
    return first < last && first % 64 + (last - first) <= 64;
  }
  static std::uint64_t short_mask(std::size_t first, std::size_t last) {
    return ~std::uint64_t{0} >> (64 - (last - first)) << first % 64;
  }
  static void for_each_word(std::size_t first, std::size_t last, auto visit);

  std::size_t size_ = 0;
  struct Free {
    void operator()(std::uint64_t* words) const { std::free(words); }
  };

  // From calloc, so that a large bitmap costs only the pages that are used.
  std::unique_ptr<std::uint64_t[], Free> words_;  // NOLINT(modernize-avoid-c-arrays)
};

}  // namespace ferry
