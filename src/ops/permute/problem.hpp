#pragma once

#include <cstddef>
#include <ferry/shape.hpp>
#include <vector>

#include "ops/convert/conversion.hpp"

// Planning is arithmetic on shapes, apart from any device's memory or compiler.
namespace ferry::ops {

/// The most that one access moves.
constexpr std::size_t chunk_bytes = 16;

/// How one array lies in memory.
struct Layout {
  std::vector<std::size_t> order;    ///< The axes, innermost first.
  std::vector<std::size_t> strides;  ///< In bytes, by axis.
  std::size_t alignment = 1;         ///< A power of two that divides its address.

  std::size_t word_bytes() const { return strides[order.front()]; }
};

/// A permutation in its simplest form. Axes of extent 1 are dropped, and axes that stay adjacent
/// are merged unless a conversion is indexed by one of them. Axes are numbered from the input's
/// innermost. An element of several words adds an axis of its own.
struct Problem {
  std::vector<std::size_t> extents;
  Layout in;
  Layout out;
  /// Its axis is renumbered to match this problem's axes.
  Conversion conversion{};

  std::size_t rank() const { return extents.size(); }
  bool keeps_order() const { return in.order == out.order; }
  std::size_t bytes(const Layout& layout) const {
    return layout.strides[layout.order.back()] * extents[layout.order.back()];
  }
  std::size_t words() const { return bytes(in) / in.word_bytes(); }
  /// Returns the bytes that are read and written for one word.
  std::size_t traffic() const { return in.word_bytes() + out.word_bytes(); }
  /// Whether the innermost axis stays innermost.
  bool moves_rows() const { return out.order.front() == 0; }
};

/// `axes` must be checked already, and `shape` must not be empty. A word has at most
/// `max_word_bytes`, which is a power of two.
Problem simplify(const Shape& shape, const Axes& axes, std::size_t element_bytes,
                 std::size_t max_word_bytes);
/// The overload for a permutation that converts, where a word is always one element.
Problem simplify(const Shape& shape, const Axes& axes, const Conversion& conversion);

}  // namespace ferry::ops
