#pragma once

#include "compiler/widen/shapes.hpp"

namespace ferry::compiler {

/// How the addresses of neighbouring lanes are likely to lie, where their shape does not say.
enum class Spread {
  scattered,
  /// As with `a[min(x + 1, width - 1)]`, `a[i % width]` and `a[i ^ 64]`.
  consecutive,
  /// As with `a[i / width]`.
  equal,
};

Spread guess_spread(const Value& address, const Shapes& shapes);

/// Whether each round of the loop seems to take the address a little further.
bool walks_through_an_array(const Value& address, const Loop& loop);

}  // namespace ferry::compiler
