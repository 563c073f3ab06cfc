#include "ops/permute/model.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/host.hpp"
#include "core/streaming.hpp"

namespace ferry::ops {
namespace {

/// The cost of one event of each kind, as the bytes that a plain copy would move in that time.
using Prices = Events;

constexpr Prices cpu_prices{64, 128, 32, 200, 0.5, 0.02, 0, 4000, 1};

/// bench/fit_prices.py fits these. A split write costs memory bandwidth. Most other events cost
/// cycles on the chip, which are worth more bytes the faster memory is relative to the chip.
Prices gpu_prices(const DeviceInfo& device) {
  const auto cycles = [bytes = bytes_per_cycle(device)](double count) { return count * bytes; };
  return {.in_runs = cycles(0.22),
          .out_runs = cycles(0.14),
          .split_reads = cycles(0.1),
          .split_writes = 50,
          .reread_bytes = cycles(0.0045),
          .words = cycles(0.0056),
          .crowding = cycles(0.013),
          .tiles = cycles(30),
          .tail_bytes = 1.7};
}

double real(std::size_t number) { return static_cast<double>(number); }

/// The share of runs that start inside a sector.
double share_split(const Runs& runs, std::size_t sector) {
  return 1 - real(std::min(runs.alignment, sector)) / real(sector);
}

Events count_events(const Problem& problem, const Tile& tile, std::size_t sector,
                    std::size_t workers) {
  const double tiles = real(tile_count(problem, tile));
  const double meetings = real(tiles_along(problem, tile, tile.out.cut));
  const double in_runs = tiles * real(tile.in.count);
  const double out_runs = tiles * real(tile.out.count);
  const double slice_bytes = real(problem.bytes(problem.in) / problem.extents[tile.out.cut]);
  return {
      .in_runs = in_runs,
      .out_runs = out_runs,
      .split_reads = in_runs * share_split(tile.in, sector),
      // With an overlap, only the first tile along the cut starts inside a sector.
      .split_writes = out_runs * share_split(tile.out, sector) / (tile.overlap == 0 ? 1 : meetings),
      .reread_bytes = slice_bytes * real(tile.overlap) * (meetings - 1),
      .words = tiles * real(tile.words()),
      .crowding = 0,
      .tiles = tiles,
      .tail_bytes = real(workers * tile.words() * problem.traffic()) / 2};
}

double price(const Events& events, const Prices& prices) {
  using List = std::array<double, sizeof(Events) / sizeof(double)>;
  const auto counts = std::bit_cast<List>(events);
  return std::inner_product(counts.begin(), counts.end(), std::bit_cast<List>(prices).begin(), 0.0);
}

std::vector<Tile> cheapest_first(std::vector<Tile> tiles, const auto& price_of) {
  std::vector<std::pair<double, std::size_t>> ranking;
  for (const Tile& tile : tiles) ranking.emplace_back(price_of(tile), ranking.size());
  std::ranges::sort(ranking);
  std::vector<Tile> ranked;
  for (const auto& [cost, index] : ranking) ranked.push_back(std::move(tiles[index]));
  return ranked;
}

constexpr std::size_t least_blocks = 4;

/// Returns the shared memory that a block may use, so that least_blocks of them fit on a
/// multiprocessor and keep its loads in flight. CUDA's limit per block is about all that a
/// multiprocessor has, whereas OpenCL's limit says nothing about that.
std::size_t shared_room(const DeviceInfo& device) {
  return device.language == Language::cuda ? device.max_shared_bytes / least_blocks - kib
                                           : std::min(device.max_shared_bytes, 44 * kib);
}

}  // namespace

bool tiles_pay(const Problem& problem, const DeviceInfo& device) {
  // Fewer words take about as long as a launch, however they are moved.
  constexpr std::size_t min_words = std::size_t{1} << 17;
  constexpr std::size_t min_shared_bytes = 8 * kib;
  return device.has_fast_shared && device.max_shared_bytes >= min_shared_bytes &&
         problem.words() >= min_words;
}

double bytes_per_cycle(const DeviceInfo& device) {
  const double cycles = device.clock_hertz * real(device.compute_units);
  constexpr double usual = 12;
  return device.memory_bytes_per_second > 0 && cycles > 0 ? device.memory_bytes_per_second / cycles
                                                          : usual;
}

Events events_on_gpu(const Problem& problem, const Tile& tile, const DeviceInfo& device) {
  Events events = count_events(problem, tile, sector_bytes, device.compute_units);
  // With more than eight blocks, a multiprocessor would run out of threads.
  const std::size_t blocks =
      least_blocks * shared_room(device) / (tile.words() * problem.traffic());
  events.crowding = events.words / real(std::min<std::size_t>(blocks, 8));
  return events;
}

BlockWork best_for_block(const Problem& problem, const DeviceInfo& device, std::size_t threads,
                         std::size_t runners_up) {
  const std::size_t room = shared_room(device);
  const Prices prices = gpu_prices(device);
  const auto price_of = [&](const Tile& tile) {
    return price(events_on_gpu(problem, tile, device), prices);
  };
  for (Tile& tile :
       cheapest_first(possible_tiles(problem, room / problem.traffic(), sector_bytes), price_of)) {
    if (least_shared_bytes(problem, tile) > room) continue;
    if (runners_up > 0) {
      --runners_up;
      continue;
    }
    BlockTranspose transpose = plan_block_transpose(problem, tile, threads);
    if (transpose.shared_bytes() <= room) return {std::move(tile), std::move(transpose)};
  }
  fail(Error::Kind::unsupported, "permute: no tile fits the device's shared memory");
}

std::size_t runs_in_strip(const Problem& problem, const Tile& tile) {
  constexpr std::size_t strip_bytes = 4 * kib;
  const std::size_t for_vectors = problem.moves_rows() ? 1 : chunk_bytes / problem.in.word_bytes();
  return std::max(for_vectors, std::bit_floor(strip_bytes / tile.out.bytes));
}

Tile best_for_core(const Problem& problem, std::size_t cores) {
  // The stage stays in L2, beside the next tile and the lines that pass through.
  const std::size_t stage_bytes = std::clamp(core_cache_bytes(), 256 * kib, mib) / 4;
  constexpr std::size_t tiles_per_core = 8;  // Cores differ in speed far more than blocks do.
  constexpr std::size_t most_strip_bytes = 16 * kib;
  std::vector<Tile> tiles =
      possible_tiles(problem, stage_bytes / problem.in.word_bytes(), cache_line);
  std::erase_if(tiles, [&](const Tile& tile) {
    return std::min(tile.out.count, runs_in_strip(problem, tile)) * tile.out.bytes >
           most_strip_bytes;
  });
  return std::ranges::min(tiles, {}, [&](const Tile& tile) {
    return price(count_events(problem, tile, cache_line, cores * tiles_per_core), cpu_prices);
  });
}

}  // namespace ferry::ops
