#pragma once

#include <ferry/device_info.hpp>

#include "ops/permute/block_transpose.hpp"

// Which way is quickest. docs/performance.md says where the prices come from.
namespace ferry::ops {

/// The least that a GPU writes without reading it first.
constexpr std::size_t sector_bytes = 32;

/// Whether tiles in shared memory beat registers by enough to compile a kernel for the shape.
bool tiles_pay(const Problem& problem, const DeviceInfo& device);

/// What a tiling does that a plain copy would not, counted over the whole array.
struct Events {
  double in_runs;
  double out_runs;
  double split_reads;  ///< Of a sector that two runs share.
  double split_writes;
  double reread_bytes;  ///< In overlaps.
  double words;         ///< Of the tiles, whether or not they lie within the array.
  /// The same, each times the share of a multiprocessor that its tile holds meanwhile.
  double crowding;
  double tiles;
  double tail_bytes;  ///< Of the last tiles, for which the other workers stand idle.
};

Events events_on_gpu(const Problem& problem, const Tile& tile, const DeviceInfo& device);
/// The bytes that memory could move for each multiprocessor in one of its cycles.
double bytes_per_cycle(const DeviceInfo& device);

struct BlockWork {
  Tile tile;
  BlockTranspose transpose;
};

/// `runners_up` passes over that many cheaper tiles, for the harness that fits the prices.
BlockWork best_for_block(const Problem& problem, const DeviceInfo& device, std::size_t threads,
                         std::size_t runners_up = 0);
Tile best_for_core(const Problem& problem, std::size_t cores);
/// About how many of the output's runs a core turns before it stores them.
std::size_t runs_in_strip(const Problem& problem, const Tile& tile);

}  // namespace ferry::ops
