#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

// The pattern with which a checked program's malloc and new fill their blocks, so that what the
// host has never set can be told from what it has.
namespace ferry::check {

/// Read as two floats or as a double, this pattern is nearly zero. No memset can produce it.
constexpr std::uint64_t fresh_word = 0x8a3c5be78b41d629;

/// Fills a word-aligned block with the pattern. Only the start of a huge block is filled, since the
/// program may mean to leave most of it untouched.
inline void fill_as_fresh(void* block, std::size_t bytes) {
  constexpr std::size_t most_bytes = std::size_t{256} << 20;
  bytes = std::min(bytes, most_bytes);
  std::fill_n(static_cast<std::uint64_t*>(block), bytes / 8, fresh_word);
  std::memcpy(static_cast<std::byte*>(block) + bytes / 8 * 8, &fresh_word, bytes % 8);
}

/// Calls visit(first, last) for each run of at least `least` bytes that repeats the pattern `word`.
/// `least` must be 16 or more. `bytes` is a copy of the memory at `source`, whose alignment gives
/// the pattern's phase.
void for_each_fresh_run(std::span<const std::byte> bytes, std::uintptr_t source, std::uint64_t word,
                        std::size_t least, auto visit) {
  const auto is_fresh = [&](std::size_t at) {
    return bytes[at] == static_cast<std::byte>(word >> (source + at) % 8 * 8);
  };
  const auto is_fresh_word = [&](std::size_t at) {
    return at + 8 <= bytes.size() && std::memcmp(&bytes[at], &word, 8) == 0;
  };
  // Every run that is long enough contains a whole word at one of these steps.
  const std::size_t step = least / 16 * 8;
  for (std::size_t at = -source % 8; at < bytes.size(); at += step) {
    if (!is_fresh_word(at)) continue;
    std::size_t first = at;
    while (first > 0 && is_fresh(first - 1)) --first;
    while (is_fresh_word(at + 8)) at += 8;
    std::size_t last = at + 8;
    while (last < bytes.size() && is_fresh(last)) ++last;
    // Trim the run to 4-byte boundaries, since a neighbouring value that was set may share a byte
    // or two with the pattern by chance.
    if (first != 0) first += -(source + first) % 4;
    if (last != bytes.size()) last -= (source + last) % 4;
    if (last - first >= least) visit(first, last);
  }
}

}  // namespace ferry::check
