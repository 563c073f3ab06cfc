#pragma once

#include "compare/diff/deviations.hpp"

namespace ferry::comparison {

/// Tells how large an element would be if its terms had not cancelled, from the elements around it.
///
/// The array is taken as a matrix whose rows lie along its last axis. Rows and columns may each
/// have a scale of their own, so three neighbours predict the size of [i, j] as
///
///     |[i, j']| * |[i', j]| / |[i', j']|
///
/// In a column of values near 1e-4, beside one of values near 1000, that is 1000 * 1e-4 / 1000. The
/// predictions vote, so that no outlier decides. Only elements that match take part, and masks do
/// not.
class LocalScale {
 public:
  /// An element matches if its relative error is at most `share`. `survey` is a sample of all.
  LocalScale(const Deviations& deviations, const Shape& shape, double share, const Indices& survey);

  bool is_at_least(std::size_t index, double size) const;
  /// How far beyond an element is_at_least() usually reads.
  std::size_t lookahead() const { return columns_ < deviations_.size() ? 2 * columns_ : 0; }
  /// Returns the expected magnitude of an element that takes part in the vote, and zero for any
  /// other.
  double size_at(std::size_t index) const;
  /// Returns the median magnitude of the elements that take part.
  double median() const { return median_; }

 private:
  struct Neighbours;
  enum class Side { before, after, both };
  /// A row, a column, or the whole array.
  struct Line {
    std::size_t position;  ///< Where the element in question lies in the line.
    std::size_t length;
    std::size_t stride;
  };

  Neighbours nearest(std::size_t index, const Line& line, Side side, std::size_t most) const;
  bool line_agrees(std::size_t index, const Line& line, double size) const;
  bool is_too_small(std::size_t index, const Line& line, const Neighbours& across,
                    double size) const;
  bool is_mask(std::size_t index, const Deviation& deviation) const;
  /// The share of the predictions that reach `size`, or NaN if there are fewer than `quorum`.
  double support(std::size_t index, const Neighbours& in_row, const Neighbours& in_column,
                 double size, std::size_t quorum) const;

  const Deviations& deviations_;
  double share_;
  Sentinels sentinels_;
  std::size_t columns_;
  double median_ = 0;
};

}  // namespace ferry::comparison
