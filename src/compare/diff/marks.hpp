#pragma once

#include <cmath>
#include <complex>
#include <cstdint>
#include <ferry/compare.hpp>

namespace ferry::comparison {

/// The rule by which an element counts as right. An integer is right only when it is equal.
///
/// Here Tolerance::nearby is simply a share of the size of an element's neighbours. That is quick,
/// and good enough to test a cause with. The verdict itself uses find_cancellations() instead.
struct Criterion {
  Tolerance tolerance;
  /// What is expected is want * factor + offset.
  std::complex<double> factor = 1;
  std::complex<double> offset = 0;
  double cap = INFINITY;  ///< No greater error is allowed, whatever the tolerance.
  /// Whether Tolerance::nearby may also excuse a result that is zero or the poison.
  bool excuses_fills = false;
  /// Stands in for the size of the neighbours where all of them are zero.
  double size_among_zeros = 0;
};

/// Sets bit i % 64 of words[i / 64] if got[i] breaks the criterion, and otherwise clears it.
/// `greatest` gets the greatest error among those, where NaN is the greatest of all.
///
/// An element's neighbours are the elements that share its word and whose two sides differ, which
/// leaves out masks. Their size is about the geometric mean of those that are finite and not zero.
void mark(const Criterion& criterion, NumberType type, const std::byte* got, const std::byte* want,
          std::size_t count, std::uint64_t* words, long double* greatest = nullptr);

inline bool is_worse(long double error, long double other) {
  return !std::isnan(other) && (std::isnan(error) || error > other);
}

}  // namespace ferry::comparison
