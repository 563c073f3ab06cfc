#pragma once

#include <cstddef>
#include <ferry/shape.hpp>
#include <vector>

// Planning is arithmetic on shapes, apart from any device's memory or compiler.
namespace ferry::ops {

/// The most that one access moves.
constexpr std::size_t chunk_bytes = 16;

/// How one array lies in memory.
struct Layout {
  std::vector<std::size_t> order;    ///< The axes, innermost first.
  std::vector<std::size_t> strides;  ///< In bytes, by axis.
  std::size_t alignment = 1;         ///< A power of two that divides its address.
};

/// A permutation in its lowest terms: no axis has one index, and none stays beside its neighbour.
/// Axes are numbered from the input's innermost. An element of several words is such an axis too.
struct Problem {
  std::size_t word_bytes = 1;
  std::vector<std::size_t> extents;
  Layout in;
  Layout out;

  std::size_t rank() const { return extents.size(); }
  bool is_copy() const { return rank() <= 1; }
  std::size_t bytes() const { return in.strides.back() * extents.back(); }
  /// Whether the innermost axis stays innermost.
  bool moves_rows() const { return out.order.front() == 0; }
};

/// `axes` are checked, and `shape` has elements. A word has at most `max_word_bytes`, a power of
/// two.
Problem simplify(const Shape& shape, const Axes& axes, std::size_t element_bytes,
                 std::size_t max_word_bytes);

}  // namespace ferry::ops
