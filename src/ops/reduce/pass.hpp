#pragma once

#include <cstddef>
#include <ferry/reduce.hpp>
#include <utility>
#include <vector>

// A reduction is a chain of passes, each of which sees its input as slabs x rows x columns and
// folds the rows. A pass may leave several rows of partial results for the next.
namespace ferry::ops {

struct Slabs {
  std::size_t count;
  std::size_t rows;
  std::size_t columns;

  std::size_t size() const { return rows * columns; }  ///< The elements in one slab.
};

struct PassTypes {
  Reduction reduction;
  NumberType in;
  /// The type in which the pass computes and leaves partial results.
  NumberType value;
  NumberType out;
  bool is_dot = false;
};

/// Returns a step for each run of adjacent axes to reduce, longest first since that leaves the
/// least data. There is at least one. `axes` must be checked already, and `shape` must not be
/// empty.
std::vector<Slabs> reduction_steps(const Shape& shape, const Axes& axes);

/// Splits each step into as many passes as it takes. `plan(slabs, types, is_first)` gives a pass
/// whose `rows_left` says how far it gets, and whose `types` are those that it was given.
template <class Pass>
std::vector<Pass> chain_passes(const std::vector<Slabs>& steps, PassTypes types, const auto& plan) {
  const NumberType result = std::exchange(types.out, types.value);
  std::vector<Pass> passes;
  for (Slabs slabs : steps) {
    do {
      slabs.rows = passes.emplace_back(plan(slabs, types, passes.empty())).rows_left;
      types.in = types.value;
      types.is_dot = false;
    } while (slabs.rows > 1);
  }
  passes.back().types.out = result;
  return passes;
}

}  // namespace ferry::ops
