#pragma once

#include "compare/causes/evidence.hpp"

namespace ferry::comparison {

/// A box of an array, seen through any strides.
struct Window {
  std::size_t start = 0;
  Indices strides;
};

/// Says that a box of got holds a box of want.
struct Move {
  Indices extents;
  Window to;
  Window from;
};

enum class Fit {
  none,
  mismatches,  ///< The move explains the box's wrong elements only.
  all,
};

/// Checks the move against every element of the box.
Fit test_move(const Evidence& evidence, const Move& move);

}  // namespace ferry::comparison
