#pragma once

#include "compiler/widen/shapes.hpp"

namespace ferry::compiler {

/// A guess at how neighbouring lanes' addresses relate, for an address whose Shape does not say.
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
