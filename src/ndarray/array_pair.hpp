#pragma once

#include <ferry/compare.hpp>

#include "core/bitmap.hpp"
#include "ndarray/ndarray.hpp"

namespace ferry {

/// Two arrays brought to one type: the result's, if the expected values fit it.
struct ArrayPair {
  /// The default tolerance is that of the coarser of the two types.
  ArrayPair(const NdArray& result, const NdArray& expected, const std::optional<Tolerance>& asked);

  /// `untouched` marks the elements that hold what they did before the kernel ran, if that is
  /// known.
  Report compare(const Bitmap* untouched = nullptr) const;

  NdArray got;
  NdArray want;
  Tolerance tolerance;
};

}  // namespace ferry
