#include "ops/permute/model.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/host.hpp"
#include "core/streaming.hpp"

namespace ferry::ops {
namespace {

/// What each event adds to a plain copy, as the bytes that the copy would move in that time.
struct Prices {
  std::size_t sector;
  double in_run;
  double out_run;
  double split_read;  ///< Of a sector that two runs share.
  double split_write;
  double reread_byte;  ///< In an overlap.
  double word;         ///< Of a tile, whether or not it lies within the array.
  double tile;
};

constexpr Prices gpu_prices{sector_bytes, 1.6, 4.2, 4, 23, 0.085, 0.15, 100};
constexpr Prices cpu_prices{cache_line, 64, 128, 32, 200, 0.5, 0.02, 4000};

double real(std::size_t number) { return static_cast<double>(number); }

/// The share of runs that start inside a sector.
double share_split(const Runs& runs, std::size_t sector) {
  return 1 - real(std::min(runs.alignment, sector)) / real(sector);
}

double price(const Problem& problem, const Tile& tile, const Prices& prices, std::size_t workers) {
  const double tiles = real(tile_count(problem, tile));
  const double meetings = real(tiles_along(problem, tile, tile.out.cut));
  const double in_runs = tiles * real(tile.in.count);
  const double out_runs = tiles * real(tile.out.count);
  const double reread =
      real(problem.bytes() / problem.extents[tile.out.cut]) * real(tile.overlap) * (meetings - 1);
  // With an overlap, only the first tile along the cut starts inside a sector.
  const double split_writes =
      out_runs * share_split(tile.out, prices.sector) / (tile.overlap == 0 ? 1 : meetings);
  // Workers stand idle while the last tiles are finished.
  const double tail = real(workers * tile.bytes());
  return in_runs * (prices.in_run + share_split(tile.in, prices.sector) * prices.split_read) +
         out_runs * prices.out_run + split_writes * prices.split_write +
         reread * prices.reread_byte +
         tiles * (real(tile.bytes() / problem.word_bytes) * prices.word + prices.tile) + tail;
}

std::vector<Tile> cheapest_first(const Problem& problem, std::size_t max_bytes,
                                 const Prices& prices, std::size_t workers) {
  std::vector<Tile> tiles = possible_tiles(problem, max_bytes, prices.sector);
  std::vector<std::pair<double, std::size_t>> ranking;
  for (const Tile& tile : tiles) {
    ranking.emplace_back(price(problem, tile, prices, workers), ranking.size());
  }
  std::ranges::sort(ranking);
  std::vector<Tile> ranked;
  for (const auto& [cost, index] : ranking) ranked.push_back(std::move(tiles[index]));
  return ranked;
}

/// Three blocks at once keep a multiprocessor's loads in flight. CUDA's limit for a block is about
/// all that one has, whereas OpenCL's says nothing of it.
std::size_t shared_room(const DeviceInfo& device) {
  return device.language == Language::cuda ? device.max_shared_bytes / 3 - kib
                                           : std::min(device.max_shared_bytes, 44 * kib);
}

}  // namespace

bool tiles_pay(const Problem& problem, const DeviceInfo& device) {
  // Fewer words take about as long as a launch, however they are moved.
  constexpr std::size_t min_words = std::size_t{1} << 17;
  constexpr std::size_t min_shared_bytes = 8 * kib;
  return device.has_fast_shared && device.max_shared_bytes >= min_shared_bytes &&
         problem.bytes() / problem.word_bytes >= min_words;
}

BlockWork best_for_block(const Problem& problem, const DeviceInfo& device, std::size_t threads) {
  const std::size_t room = shared_room(device);
  for (Tile& tile : cheapest_first(problem, room / 2, gpu_prices, device.compute_units)) {
    if (least_shared_bytes(problem, tile) > room) continue;
    BlockTranspose transpose = plan_block_transpose(problem, tile, threads);
    if (transpose.shared_bytes() <= room) return {std::move(tile), std::move(transpose)};
  }
  fail(Error::Kind::unsupported, "permute: no tile fits the device's shared memory");
}

Tile best_for_core(const Problem& problem, std::size_t cores) {
  // Both stages stay in L2, beside the lines that pass through it.
  const std::size_t cache = std::clamp(core_cache_bytes(), 256 * kib, mib);
  constexpr std::size_t tiles_per_core = 8;  // Cores differ in speed far more than blocks do.
  return cheapest_first(problem, cache * 3 / 8, cpu_prices, cores * tiles_per_core).front();
}

}  // namespace ferry::ops
