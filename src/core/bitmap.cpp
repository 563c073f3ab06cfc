#include "core/bitmap.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

namespace ferry {

Bitmap::Bitmap(std::size_t size)
    : size_(size),
      words_(static_cast<std::uint64_t*>(std::calloc(size / 64 + 2, sizeof(std::uint64_t)))) {
  if (!words_) throw std::bad_alloc();
}

void Bitmap::for_each_word(std::size_t first, std::size_t last, auto visit) {
  while (first < last) {
    const std::size_t end = std::min(last, first / 64 * 64 + 64);
    visit(first / 64, short_mask(first, end));
    first = end;
  }
}

void Bitmap::assign(std::size_t first, std::size_t last, bool value) {
  if (first >= last) return;
  const auto assign_part = [&](std::size_t word, std::uint64_t mask) {
    words_[word] = value ? words_[word] | mask : words_[word] & ~mask;
  };
  const std::size_t whole_first = std::min(last, (first + 63) / 64 * 64);
  const std::size_t whole_last = std::max(whole_first, last / 64 * 64);
  for_each_word(first, whole_first, assign_part);
  std::memset(&words_[whole_first / 64], value ? 0xFF : 0, (whole_last - whole_first) / 8);
  for_each_word(whole_last, last, assign_part);
}

std::size_t Bitmap::count(std::size_t first, std::size_t last) const {
  std::size_t total = 0;
  for_each_word(first, last, [&](std::size_t word, std::uint64_t mask) {
    total += static_cast<std::size_t>(std::popcount(words_[word] & mask));
  });
  return total;
}

std::size_t Bitmap::find(bool value, std::size_t first, std::size_t last) const {
  for (; first < last; first = first / 64 * 64 + 64) {
    const std::uint64_t bits = (value ? words_[first / 64] : ~words_[first / 64]) >> first % 64;
    if (bits != 0) return std::min(last, first + static_cast<std::size_t>(std::countr_zero(bits)));
  }
  return last;
}

std::size_t Bitmap::find_last(std::size_t first, std::size_t last) const {
  for (std::size_t end = last; end > first; end = (end - 1) / 64 * 64) {
    const std::uint64_t bits = words_[(end - 1) / 64] << (63 - (end - 1) % 64);
    if (bits == 0) continue;
    const std::size_t found = end - 1 - static_cast<std::size_t>(std::countl_zero(bits));
    return found >= first ? found : last;
  }
  return last;
}

// NOLINTNEXTLINE(misc-no-recursion): once at most.
Bitmap Bitmap::fold(bool value, std::size_t first, std::size_t last, std::size_t period) const {
  // Short rows are first folded many at a time, so that the loop works on whole words.
  constexpr std::size_t long_row = 1024;
  const bool has_two_steps = period < long_row && last - first > 2 * long_row * period;
  const std::size_t width = has_two_steps ? long_row * period : period;
  Bitmap columns(width);
  std::uint64_t* const folded = columns.words();
  const std::uint64_t flip = value ? 0 : ~std::uint64_t{0};
  for (std::size_t row = first; row < last; row += width) {
    const std::size_t length = std::min(width, last - row);
    const auto bits_at = [&](std::size_t word) { return word_from(row + word * 64) ^ flip; };
    for (std::size_t word = 0; word < length / 64; ++word) folded[word] |= bits_at(word);
    if (length % 64 != 0) folded[length / 64] |= bits_at(length / 64) & short_mask(0, length % 64);
  }
  return has_two_steps ? columns.fold(true, 0, width, period) : std::move(columns);
}

}  // namespace ferry
