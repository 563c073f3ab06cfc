#pragma once

#include <ferry/compare.hpp>

#include "compare/diff/numbers.hpp"
#include "core/bitmap.hpp"

// A sum whose terms cancel is small, yet its rounding error is as large as that of any other sum,
// so no relative tolerance passes it. This tells such elements from wrong ones, by three facts.
//
// 1. The elements that do match show how large rounding errors are in this result.
// 2. An element's row and column show how large it would be if its terms had not cancelled.
// 3. Cancellation is a matter of chance, so it is rare: of the sums with a relative error over x,
//    only one in ten has one over 10x. A whole column that is small and wrong is not rare.
namespace ferry::comparison {

/// The greatest error that can be excused, as a share of the local scale. The errors of a float32
/// sum of 16,384 terms have a tail that needs 1e-4, while a wide tolerance needs no such margin.
double excusable_share(double nearby);

/// Returns those of the `suspects` that rounding explains. They are the elements that failed the
/// rest of the tolerance.
Bitmap find_cancellations(const Numbers& got, const Numbers& want, const Shape& shape,
                          const Tolerance& tolerance, const Bitmap& suspects);

}  // namespace ferry::comparison
