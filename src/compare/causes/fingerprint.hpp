#pragma once

#include <cstdint>

#include "compare/diff/numbers.hpp"

namespace ferry::comparison {

/// Sums of hashes, which the elements' order does not change.
struct Fingerprints {
  std::uint64_t of_all = 0;
  std::uint64_t of_marked = 0;
};

/// Fingerprints the elements [first, last), where `first` is a multiple of 64. Bit i of `marks`
/// says whether element i is marked.
Fingerprints fingerprint(const Numbers& numbers, std::size_t first, std::size_t last,
                         const std::uint64_t* marks);

}  // namespace ferry::comparison
