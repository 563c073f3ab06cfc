#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "executor/abi.hpp"
#include "executor/gpu.hpp"

// The limits that the simulated GPU puts on a launch.
namespace ferry::executor {

using ferry_sim::Index;
using ferry_sim::max_block_threads;
using ferry_sim::max_static_shared_bytes;
using ferry_sim::warp_lanes;

constexpr Index max_block{1024, 1024, 64};
constexpr Index max_grid{0x7fffffff, 65535, 65535};

constexpr std::uint64_t volume(Index index) { return std::uint64_t{index.x} * index.y * index.z; }

/// Converts the linear index `rank` to coordinates in a box of `size`, with x varying fastest.
constexpr Index index_of(std::uint64_t rank, Index size) {
  const std::uint64_t row = rank / size.x;
  return {static_cast<unsigned>(rank % size.x), static_cast<unsigned>(row % size.y),
          static_cast<unsigned>(row / size.y)};
}

/// "(32, 8, 1)"
std::string to_string(Index index);

/// Returns the most dynamic shared memory that a launch may ask for: the default, or the limit that
/// the program has set for the kernel.
std::size_t dynamic_shared_limit(const ferry_sim::Kernel& kernel);

/// Whether the grid, the block and the shared memory are within the device's and the kernel's
/// limits.
bool is_launchable(const ferry_sim::Kernel& kernel, const ferry_sim::Configuration& configuration);

/// Returns how many blocks of this kernel and this size a multiprocessor holds at once.
unsigned resident_blocks(const ferry_sim::Kernel& kernel, std::uint64_t threads,
                         std::size_t dynamic_shared_bytes);

}  // namespace ferry::executor
