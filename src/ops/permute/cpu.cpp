// A tile is turned in a buffer that stays in the cache, so that memory sees only long runs: the
// input's rows on the way in, and the output's on the way out.
#include "ops/permute/cpu.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <cstring>

#include "core/fail.hpp"
#include "core/streaming.hpp"
#include "core/thread_pool.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/permute/cpu.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ferry::ops::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Rows of bytes, `pitch` apart.
template <class Byte>
struct Rows {
  Byte* start;
  std::size_t pitch;

  Byte* at(std::size_t row, std::size_t byte) const { return start + row * pitch + byte; }
};

/// Turns a square whose rows have 16 bytes. Wider vectors gain nothing here: memory is the limit,
/// and their shuffles do not cross 16-byte blocks.
template <std::size_t Size>
HWY_INLINE void turn_square(Rows<std::byte> to, Rows<const std::byte> from) {
  constexpr std::size_t side = 16 / Size;
  if constexpr (side == 1 || HWY_TARGET == HWY_SCALAR) {
    for (std::size_t i = 0; i < side * side; ++i) {
      std::memcpy(to.at(i % side, i / side * Size), from.at(i / side, i % side * Size), Size);
    }
  } else {
    const hn::CappedTag<hwy::UnsignedFromSize<Size>, side> lanes;
    const hn::Repartition<std::uint8_t, decltype(lanes)> bytes;
    // std::array's constructors are not compiled for this target, so NEON's vectors cannot be in
    // one.
    decltype(Zero(lanes)) rows[side];    // NOLINT(modernize-avoid-c-arrays)
    decltype(Zero(lanes)) before[side];  // NOLINT(modernize-avoid-c-arrays)
#pragma GCC unroll 16
    for (std::size_t i = 0; i < side; ++i) {
      rows[i] = BitCast(lanes, LoadU(bytes, reinterpret_cast<const std::uint8_t*>(from.at(i, 0))));
    }
    // Each perfect shuffle rotates an element's (row, column) number by one bit.
#pragma GCC unroll 4
    for (std::size_t turned = 1; turned < side; turned *= 2) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < side; ++i) before[i] = rows[i];
#pragma GCC unroll 8
      for (std::size_t i = 0; i < side / 2; ++i) {
        rows[2 * i] = InterleaveLower(lanes, before[i], before[i + side / 2]);
        rows[2 * i + 1] = InterleaveUpper(lanes, before[i], before[i + side / 2]);
      }
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < side; ++i) {
      StoreU(BitCast(bytes, rows[i]), bytes, reinterpret_cast<std::uint8_t*>(to.at(i, 0)));
    }
  }
}

template <std::size_t Size>
void turn_elements(Rows<std::byte> to, Rows<const std::byte> from, std::size_t height,
                   std::size_t width) {
  constexpr std::size_t side = 16 / Size;
  constexpr std::size_t line = cache_line / Size;
  // The hardware's prefetcher does not follow a jump to the next row.
  constexpr std::size_t rows_ahead = std::max<std::size_t>(8, side);
  const std::size_t square_rows = height / side * side;
  const std::size_t square_cols = width / side * side;

  for (std::size_t row = 0; row < square_rows; row += side) {
    const auto turn_at = [&](std::size_t col) {
      turn_square<Size>({to.at(col, row * Size), to.pitch}, {from.at(row, col * Size), from.pitch});
    };
    const std::size_t ahead = std::min(row + rows_ahead, square_rows - side);
    std::size_t col = 0;
    for (; col + line <= square_cols; col += line) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < side; ++i) hwy::Prefetch(from.at(ahead + i, col * Size));
#pragma GCC unroll 4
      for (std::size_t i = 0; i < line; i += side) turn_at(col + i);
    }
    for (; col < square_cols; col += side) turn_at(col);
  }
  const auto move = [&](std::size_t row, std::size_t col) {
    std::memcpy(to.at(col, row * Size), from.at(row, col * Size), Size);
  };
  for (std::size_t col = square_cols; col < width; ++col) {
    for (std::size_t row = 0; row < square_rows; ++row) move(row, col);
  }
  for (std::size_t row = square_rows; row < height; ++row) {
    for (std::size_t col = 0; col < width; ++col) move(row, col);
  }
}

void turn_tile(std::byte* to, std::size_t to_pitch, const std::byte* from, std::size_t from_pitch,
               std::size_t height, std::size_t width, std::size_t element_bytes) {
  constexpr std::array by_size{turn_elements<1>, turn_elements<2>, turn_elements<4>,
                               turn_elements<8>, turn_elements<16>};
  const auto turn = by_size[static_cast<std::size_t>(std::countr_zero(element_bytes))];
  turn({to, to_pitch}, {from, from_pitch}, height, width);
}

}  // namespace ferry::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ferry::ops {

HWY_EXPORT(turn_tile);

namespace {

/// An odd number of lines a row keeps a column from crowding into a few cache sets. Short whole
/// rows are packed instead, to leave as one run.
std::size_t staging_pitch(const Plan& plan) {
  const std::size_t run = plan.tile_rows * plan.problem.element_bytes;
  const bool is_packed = plan.tile_rows == plan.problem.rows && run < 4 * cache_line;
  return is_packed ? run : (divide_up(run, cache_line) | 1) * cache_line;
}

void move_tile(const Plan& plan, std::byte* out, const std::byte* in, std::byte* staged,
               std::size_t top, std::size_t left) {
  const std::size_t rows = plan.problem.rows;
  const std::size_t cols = plan.problem.cols;
  const std::size_t size = plan.problem.element_bytes;
  const std::size_t height = std::min(plan.tile_rows, rows - top);
  const std::size_t width = std::min(plan.tile_cols, cols - left);
  const std::size_t run = height * size;
  const std::size_t pitch = staging_pitch(plan);

  const auto turn = HWY_DYNAMIC_DISPATCH(turn_tile);
  turn(staged, pitch, in + (top * cols + left) * size, cols * size, height, width, size);

  const bool stream = worth_streaming(rows * cols * size);
  const auto write = [&](std::size_t col, std::size_t bytes) {
    std::byte* const to = out + ((left + col) * rows + top) * size;
    stream ? stream_copy(to, staged + col * pitch, bytes)
           : static_cast<void>(std::memcpy(to, staged + col * pitch, bytes));
  };
  if (pitch == rows * size && height == rows) {
    write(0, width * run);
  } else {
    for (std::size_t col = 0; col < width; ++col) write(col, run);
  }
  if (stream) finish_streaming();
}

}  // namespace

void run_tiles_on_cpu(const Plan& plan, std::byte* out, const std::byte* in) {
  const std::size_t down = divide_up(plan.problem.rows, plan.tile_rows);
  const std::size_t across = divide_up(plan.problem.cols, plan.tile_cols);
  std::atomic<std::size_t> next = 0;
  parallel_for(std::min(down * across, thread_count()), [&](std::size_t) {
    const auto staged = hwy::AllocateAligned<std::byte>(plan.tile_cols * staging_pitch(plan));
    if (!staged) fail(Error::Kind::out_of_memory, "transpose: no memory for a tile");
    for (std::size_t tile = next++; tile < down * across; tile = next++) {
      move_tile(plan, out, in, staged.get(), tile / across * plan.tile_rows,
                tile % across * plan.tile_cols);
    }
  });
}

}  // namespace ferry::ops
#endif
