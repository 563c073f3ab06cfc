#pragma once

#include <ferry/device_info.hpp>

#include "ops/permute/block_transpose.hpp"

// Which way is quickest. docs/performance.md says where the prices come from.
namespace ferry::ops {

/// The least that a GPU writes without reading it first.
constexpr std::size_t sector_bytes = 32;

/// Whether tiles in shared memory beat registers by enough to compile a kernel for the shape.
bool tiles_pay(const Problem& problem, const DeviceInfo& device);

struct BlockWork {
  Tile tile;
  BlockTranspose transpose;
};

BlockWork best_for_block(const Problem& problem, const DeviceInfo& device, std::size_t threads);
Tile best_for_core(const Problem& problem, std::size_t cores);

}  // namespace ferry::ops
