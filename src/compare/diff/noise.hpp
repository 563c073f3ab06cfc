#pragma once

#include "compare/diff/local_scale.hpp"

namespace ferry::comparison {

/// A sample of the elements, which is larger where few show a rounding error, as among masks.
Indices take_survey(const Deviations& deviations, double nearby);

/// What a survey shows of the rounding errors in a result.
struct Noise {
  /// The greatest error that is believable, as a share of the local scale. It is zero if there are
  /// no rounding errors to learn from, or if the errors are too orderly to be such.
  double reach = 0;
  /// How many elements need more than half of the tolerance. The survey may have missed a few.
  double near_misses = 2;
  /// Whether a small element can be a sum that has cancelled.
  bool may_cancel = true;
  /// An absolute error that elements of every size have, or zero. In a GELU, for example, 1 +
  /// tanh(x) cancels for each negative x, which is far more often than chance would have it.
  double floor = 0;
};

/// An element matches if its relative error is at most `nearby`.
Noise measure_noise(const Numbers& got, const Numbers& want, const Shape& shape,
                    const LocalScale& scale, const Indices& survey, double nearby);

}  // namespace ferry::comparison
