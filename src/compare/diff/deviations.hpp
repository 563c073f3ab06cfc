#pragma once

#include <algorithm>

#include "compare/diff/box.hpp"
#include "compare/diff/numbers.hpp"

namespace ferry::comparison {

/// One element of a comparison, in magnitudes.
struct Deviation {
  double got;
  double want;
  double error;

  /// The relative error, which is at most 2, also where one side is zero.
  double share() const { return error / std::max(got, want); }
};

/// Reads the deviations of two arrays of one type, much faster than Numbers reads exact values.
class Deviations {
 public:
  Deviations(const Numbers& got, const Numbers& want);

  std::size_t size() const { return want_.count; }
  Deviation operator[](std::size_t index) const { return read_(got_, want_, index); }
  void prefetch(std::size_t first, std::size_t count) const {
    if (first + count > size()) return;
    for (std::size_t offset = 0; offset < count * got_.element_bytes; offset += 64) {
      __builtin_prefetch(got_.at(first) + offset);
      __builtin_prefetch(want_.at(first) + offset);
    }
  }

 private:
  Numbers got_;
  Numbers want_;
  Deviation (*read_)(const Numbers&, const Numbers&, std::size_t);
};

/// Recognises masks and sentinels, such as -1e9: large expected values that recur. A mask that was
/// added to a score is only nearly constant, so values within a percent of each other count as one.
class Sentinels {
 public:
  static constexpr double least = 100;

  Sentinels(const Deviations& deviations, const Indices& survey);

  bool includes(double size) const {
    return std::ranges::any_of(
        sizes_, [=](double sentinel) { return std::abs(size - sentinel) <= sentinel / 64; });
  }

 private:
  std::vector<double> sizes_;
};

/// Returns the upper median, or zero if there are no values.
double median_of(std::vector<double> values);

}  // namespace ferry::comparison
