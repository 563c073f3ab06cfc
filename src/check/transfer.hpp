#pragma once

#include <optional>

#include "check/symbols/debug_info.hpp"

namespace ferry::check {

/// A copy or a fill, of `depth` slices of `height` rows of `width` bytes.
struct Transfer {
  /// Where the call claims that its source or its destination lies.
  enum class Side { either, host, device };

  struct End {
    const void* start;
    std::size_t pitch = 0;
    std::size_t slice_pitch = 0;
    Side side = Side::either;

    Address address() const { return reinterpret_cast<Address>(start); }
  };

  End to;
  std::optional<End> from;  ///< Empty for a fill.
  std::size_t width;
  std::size_t height = 1;
  std::size_t depth = 1;

  /// Returns how many bytes the source or the destination spans, or SIZE_MAX on overflow.
  std::size_t reach(const End& end) const {
    const __uint128_t bytes =
        __uint128_t{depth - 1} * end.slice_pitch + __uint128_t{height - 1} * end.pitch + width;
    return bytes > SIZE_MAX ? SIZE_MAX : static_cast<std::size_t>(bytes);
  }

  /// Calls visit(to, from) with each row's offsets in the destination and in the source.
  void for_each_row(auto visit) const {
    const End source = from.value_or(to);
    for (std::size_t z = 0; z < depth; ++z) {
      for (std::size_t y = 0; y < height; ++y)
        visit(z * to.slice_pitch + y * to.pitch, z * source.slice_pitch + y * source.pitch);
    }
  }
};

/// Host memory that a non-blocking transfer of OpenCL uses until the host waits.
struct Loan {
  Address start;
  std::size_t bytes;
  bool is_written;
};

/// A rule's decision on an access or a call.
enum class Verdict {
  fine,
  reported,   ///< It is faulty but may go ahead, and later rules have nothing to add.
  forbidden,  ///< It must not be made: it would end a GPU's kernel, or damage the program.
};

}  // namespace ferry::check
