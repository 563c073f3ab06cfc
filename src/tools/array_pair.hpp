#pragma once

#include <ferry/compare.hpp>

#include "tools/array.hpp"

namespace ferry::tools {

/// Two arrays brought to one type: the result's, if the expected values fit it.
struct ArrayPair {
  /// The default tolerance is that of the coarser of the two types.
  ArrayPair(const Array& result, const Array& expected, const std::optional<Tolerance>& asked);

  Report compare() const;

  Array got;
  Array want;
  Tolerance tolerance;
};

}  // namespace ferry::tools
