#pragma once

#include <ferry/compare.hpp>

#include "compare/diff/numbers.hpp"
#include "core/bitmap.hpp"

namespace ferry::comparison {

/// As ferry::compare, for arrays of one type that each have a shape. `untouched` marks the
/// elements that hold what they did before the kernel ran, if that is known.
Report compare(const Numbers& got, const Shape& got_shape, const Numbers& want,
               const Shape& want_shape, const Tolerance& tolerance,
               const Bitmap* untouched = nullptr);

/// Reports elements that are known to be unwritten, when there is no expected array.
Report report_unwritten(NumberType type, const Shape& shape, const Bitmap& unwritten);

}  // namespace ferry::comparison
