#include "mirror/keyed.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace ferry::mirror {

void sort_by_key(Table<Keyed>& entries) {
  if (std::ranges::is_sorted(entries, {}, &Keyed::key)) return;
  if (entries.size() < 1000) {
    std::ranges::stable_sort(entries, {}, &Keyed::key);
    return;
  }
  // By digits, from the lowest. Addresses have few in which they differ.
  constexpr std::size_t digit_bits = 11;
  constexpr std::size_t digits = std::size_t{1} << digit_bits;
  std::size_t differing = 0;
  for (const Keyed& entry : entries) differing |= entry.key ^ entries.front().key;
  Table<Keyed> sorted(entries.size());
  while (differing != 0) {
    const int shift = std::countr_zero(differing);
    differing &= ~((digits - 1) << shift);
    std::vector<std::size_t> places(digits);
    for (const Keyed& entry : entries) ++places[(entry.key >> shift) % digits];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
    for (const Keyed& entry : entries) sorted[places[(entry.key >> shift) % digits]++] = entry;
    entries.swap(sorted);
  }
}

}  // namespace ferry::mirror
