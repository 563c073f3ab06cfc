#include "compare/causes/moves.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/thread_pool.hpp"

namespace ferry::comparison {
namespace {

std::size_t product(const Indices& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::size_t{1}, std::multiplies());
}

/// Copies a matrix whose columns are contiguous. It works on a band of columns at a time, since
/// columns that lie a power of two apart push each other out of the cache.
template <class T>
T* pack_turned(T* to, const std::byte* from, std::size_t rows, std::size_t columns,
               std::size_t stride) {
  constexpr std::size_t band = 16;
  for (std::size_t first = 0; first < columns; first += band) {
    const std::size_t last = std::min(first + band, columns);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t column = first; column < last; ++column)
        to[row * columns + column] = load<T>(from + (column * stride + row) * sizeof(T));
    }
  }
  return to + rows * columns;
}

/// Copies a box to consecutive elements, and returns their end.
template <class T>
// NOLINTNEXTLINE(misc-no-recursion): once an axis.
T* pack(T* to, const std::byte* from, std::span<const std::size_t> extents,
        std::span<const std::size_t> strides) {
  const std::size_t count = extents[0];
  const std::size_t step = strides[0] * sizeof(T);
  if (extents.size() == 2 && strides[0] == 1)
    return pack_turned(to, from, count, extents[1], strides[1]);
  if (extents.size() > 1) {
    for (std::size_t i = 0; i < count; ++i)
      to = pack(to, from + i * step, extents.subspan(1), strides.subspan(1));
    return to;
  }
  if (step == sizeof(T)) return static_cast<T*>(std::memcpy(to, from, count * step)) + count;
  for (std::size_t i = 0; i < count; ++i) to[i] = load<T>(from + i * step);
  return to + count;
}

/// Chooses a tile of at most `chunk` elements, with long runs in both arrays.
Indices choose_tile(const Move& move) {
  Indices tile = move.extents;
  while (product(tile) > chunk) {
    const auto length = [&](std::size_t axis) {
      if (move.to.strides[axis] == 1 && move.from.strides[axis] == 1) return std::size_t{1};
      const bool is_innermost = move.to.strides[axis] == 1 || move.from.strides[axis] == 1;
      return is_innermost ? tile[axis] : (tile[axis] - 1) * 256;
    };
    std::size_t longest = 0;
    for (std::size_t axis = 1; axis < tile.size(); ++axis)
      longest = length(axis) > length(longest) ? axis : longest;
    tile[longest] = divide_up(tile[longest], 2);
  }
  return tile;
}

template <class T>
class TileTest {
 public:
  explicit TileTest(const Evidence& evidence) : evidence_(evidence) {}

  Fit operator()(const Move& tile) {
    const Diff& diff = evidence_.diff;
    const std::size_t count = product(tile.extents);
    got_.resize(count);
    want_.resize(count);
    pack(got_.data(), diff.got.at(tile.to.start), tile.extents, tile.to.strides);
    pack_source(tile);
    const Words misfits = mark_tile(evidence_.moved_criterion);
    if (misfits == Words{}) return Fit::all;

    pack(want_.data(), diff.want.at(tile.to.start), tile.extents, tile.to.strides);
    const auto are_apart = [](std::uint64_t a, std::uint64_t b) { return (a & b) == 0; };
    return std::ranges::equal(misfits, mark_tile(evidence_.moved_criterion), are_apart)
               ? Fit::mismatches
               : Fit::none;
  }

 private:
  using Words = std::array<std::uint64_t, chunk / 64>;

  /// Reads want in its own order, and turns the tile once it is in the cache.
  void pack_source(const Move& tile) {
    const Indices& strides = tile.from.strides;
    const std::byte* const start = evidence_.diff.want.at(tile.from.start);
    if (strides.back() == 1) {
      pack(want_.data(), start, tile.extents, strides);
      return;
    }
    Indices order(strides.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater(), [&](std::size_t axis) { return strides[axis]; });
    Indices own_extents(order.size());
    Indices own_strides(order.size());
    Indices staged_strides(order.size());
    for (std::size_t i = order.size(), stride = 1; i-- > 0; stride *= own_extents[i]) {
      own_extents[i] = tile.extents[order[i]];
      own_strides[i] = strides[order[i]];
      staged_strides[order[i]] = stride;
    }
    staged_.resize(want_.size());
    pack(staged_.data(), start, own_extents, own_strides);
    pack(want_.data(), bytes_of(staged_), tile.extents, staged_strides);
  }

  Words mark_tile(const Criterion& criterion) const {
    Words words{};
    mark(criterion, evidence_.diff.got.type, bytes_of(got_), bytes_of(want_), got_.size(),
         words.data());
    return words;
  }

  static const std::byte* bytes_of(const std::vector<T>& values) {
    return std::as_bytes(std::span(values)).data();
  }

  const Evidence& evidence_;
  std::vector<T> got_;
  std::vector<T> want_;
  std::vector<T> staged_;
};

Move nth_tile(Move move, const Indices& tile, std::size_t number) {
  for (std::size_t axis = tile.size(); axis-- > 0;) {
    const std::size_t count = divide_up(move.extents[axis], tile[axis]);
    const std::size_t first = number % count * tile[axis];
    number /= count;
    move.extents[axis] = std::min(tile[axis], move.extents[axis] - first);
    move.to.start += first * move.to.strides[axis];
    move.from.start += first * move.from.strides[axis];
  }
  return move;
}

}  // namespace

Fit test_move(const Evidence& evidence, const Move& move) {
  const Indices tile = choose_tile(move);
  Indices counts;
  std::ranges::transform(move.extents, tile, std::back_inserter(counts), divide_up);
  std::atomic<bool> is_refuted = false;
  std::atomic<bool> is_partial = false;
  parallel_pieces(product(counts), 32, [&](std::size_t first, std::size_t last) {
    visit_bits(evidence.format.bytes, [&]<class T>(T) {
      TileTest<T> test(evidence);
      for (std::size_t number = first; number < last && !is_refuted; ++number) {
        const Fit fit = test(nth_tile(move, tile, number));
        if (fit != Fit::all) (fit == Fit::none ? is_refuted : is_partial) = true;
      }
    });
  });
  return is_refuted ? Fit::none : is_partial ? Fit::mismatches : Fit::all;
}

}  // namespace ferry::comparison
