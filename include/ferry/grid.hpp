#pragma once

#include <cstddef>
#include <ferry/size.hpp>
#include <optional>

namespace ferry {

struct Dim3 {
  constexpr Dim3() = default;
  template <std::integral Integer>
  constexpr Dim3(Integer width) : x(Size(width)) {}
  constexpr Dim3(Size width, Size height, Size depth = 1) : x(width), y(height), z(depth) {}

  bool operator==(const Dim3&) const = default;

  std::size_t x = 1;
  std::size_t y = 1;
  std::size_t z = 1;
};

/// The threads of a launch. A block is OpenCL's work-group. An empty grid runs nothing.
class Grid {
 public:
  /// Launches at least one thread per element. The grid is rounded up to whole blocks, so the
  /// kernel must check its bounds.
  static Grid covering(Size width, Size height = 1, Size depth = 1) {
    return Grid({.extent = {width, height, depth}, .counts_blocks = false});
  }

  /// Exactly `<<<blocks, block>>>`.
  static Grid of(Dim3 blocks, Dim3 block) {
    return Grid({.extent = blocks, .counts_blocks = true, .block = block});
  }

  /// Sets the block's shape, which covering() otherwise fits to the kernel and the device.
  [[nodiscard]] Grid with_block(Size width, Size height = 1, Size depth = 1) const {
    Grid grid = *this;
    grid.state_.block = Dim3(width, height, depth);
    return grid;
  }

  /// Sizes a CUDA kernel's `extern __shared__` array. For a kernel that must also run on OpenCL,
  /// pass a ferry::shared argument instead.
  [[nodiscard]] Grid with_shared_bytes(Size bytes) const {
    Grid grid = *this;
    grid.state_.shared_bytes = bytes;
    return grid;
  }

 private:
  friend struct detail::Access;

  struct Request {
    Dim3 extent;
    bool counts_blocks;
    std::optional<Dim3> block{};
    std::size_t shared_bytes = 0;
  };

  explicit Grid(const Request& request) : state_(request) {}

  Request state_;
};

}  // namespace ferry
