#pragma once

#include <algorithm>
#include <string_view>

#include "check/symbols/debug_info.hpp"

namespace ferry::check {

/// Memory that a library's routine uses: a matrix that is stored by columns. A vector is one row.
struct RoutineOperand {
  enum class Use { read, write, update };
  /// A triangle includes its diagonal, unless it is strict.
  enum class Part { all, lower, upper, strictly_lower, strictly_upper };

  struct Type {
    std::string_view name;
    std::size_t bytes;
  };

  Address address() const { return reinterpret_cast<Address>(start); }
  bool is_empty() const { return rows == 0 || columns == 0; }

  /// Returns the number of bytes from the operand's start to its end, or SIZE_MAX on overflow.
  std::size_t reach() const {
    const __uint128_t elements = __uint128_t{columns - 1} * stride + rows;
    return elements > SIZE_MAX / type.bytes ? SIZE_MAX
                                            : static_cast<std::size_t>(elements) * type.bytes;
  }

  /// Calls visit(offset, bytes) for each run of bytes that is used.
  void for_each_run(auto visit) const {
    using enum Part;
    if (part == all && (stride <= rows || columns == 1)) return visit(std::size_t{0}, reach());
    for (std::size_t column = 0; column < columns; ++column) {
      const std::size_t first = part == lower ? column : part == strictly_lower ? column + 1 : 0;
      const std::size_t last = part == upper ? column + 1 : part == strictly_upper ? column : rows;
      if (first < last) visit((column * stride + first) * type.bytes, (last - first) * type.bytes);
    }
  }

  /// Returns whether any byte that this operand uses lies in `other`, whose `part` is ignored.
  bool overlaps(const RoutineOperand& other) const {
    if (is_empty() || other.is_empty()) return false;
    const std::size_t step = std::max(other.stride, other.rows) * other.type.bytes;
    bool meets = false;
    for_each_run([&](std::size_t offset, std::size_t bytes) {
      const Address first = address() + offset;
      // Find the first column of `other` that ends after this run begins.
      const Address end_of_first = other.address() + other.rows * other.type.bytes;
      const std::size_t column = first < end_of_first ? 0 : (first - end_of_first) / step + 1;
      meets |= column < (other.stride == 0 ? 1 : other.columns) &&
               other.address() + column * step < first + bytes;
    });
    return meets;
  }

  std::string_view name;  ///< The parameter's name in the library's manual.
  const void* start;
  Type type;
  std::size_t rows;
  std::size_t columns;
  std::size_t stride;  ///< From one column to the next, in elements.
  bool is_vector = false;
  Part part = Part::all;
  Use use = Use::read;
};

}  // namespace ferry::check
