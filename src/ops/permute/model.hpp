#pragma once

#include <ferry/device_info.hpp>

#include "ops/permute/block_transpose.hpp"

// The cost model that picks the quickest plan. docs/performance.md says where its prices come from.
namespace ferry::ops {

/// The least that a GPU writes without reading it first.
constexpr std::size_t sector_bytes = 32;

/// Whether tiles in shared memory beat registers by enough to compile a kernel for the shape.
bool tiles_pay(const Problem& problem, const DeviceInfo& device);

/// What a tiling does that a plain copy would not, counted over the whole array.
struct Events {
  double in_runs;
  double out_runs;
  double split_reads;  ///< Reads of a sector that two runs share.
  double split_writes;
  double reread_bytes;  ///< Bytes that are read twice because tiles overlap.
  double words;         ///< The words in all tiles, even those past the array's edge.
  /// `words`, weighted by the share of a multiprocessor that each tile occupies.
  double crowding;
  double tiles;
  double tail_bytes;  ///< The bytes of the last tiles, while the other workers are idle.
};

Events events_on_gpu(const Problem& problem, const Tile& tile, const DeviceInfo& device);
/// The bytes that memory could move for each multiprocessor in one of its cycles.
double bytes_per_cycle(const DeviceInfo& device);

struct BlockWork {
  Tile tile;
  BlockTranspose transpose;
};

/// `runners_up` skips that many of the cheapest tiles, for the harness that fits the prices.
BlockWork best_for_block(const Problem& problem, const DeviceInfo& device, std::size_t threads,
                         std::size_t runners_up = 0);
Tile best_for_core(const Problem& problem, std::size_t cores);
/// About how many of the output's runs a core turns before it stores them.
std::size_t runs_in_strip(const Problem& problem, const Tile& tile);

}  // namespace ferry::ops
