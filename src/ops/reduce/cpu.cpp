// A pass cuts its input into blocks that fit a core's cache. Each is folded to an eighth of its
// rows again and again, so that sums are pairwise and every loop is long enough for vectors.
#include "ops/reduce/cpu.hpp"

#include <algorithm>
#include <cstring>

#include "core/arithmetic.hpp"
#include "core/host.hpp"
#include "core/number_types.hpp"
#include "core/thread_pool.hpp"
#include "ops/convert/cpu_casts.hpp"
#include "ops/reduce/cpu_folds.hpp"

namespace ferry::ops {
namespace {

constexpr std::size_t run_size = run_terms * run_width;

struct HostPass {
  Slabs slabs;
  PassTypes types;
  Slabs block;
  std::size_t rows_left;

  std::size_t windows() const { return divide_up(slabs.columns, block.columns); }
  std::size_t blocks() const { return windows() * rows_left * divide_up(slabs.count, block.count); }
};

HostPass plan_pass(Slabs slabs, PassTypes types, bool /*is_first*/) {
  // An eighth of this is no multiple of a page, so its eight streams use different cache sets.
  constexpr std::size_t block_size = 8 * 1056UL;
  constexpr std::size_t most_columns = 1024;
  constexpr std::size_t least_rows = 64;
  const std::size_t columns = divide_up(slabs.columns, divide_up(slabs.columns, most_columns));
  const std::size_t most_rows =
      columns == 1 ? 32 * run_size : std::max(least_rows, block_size / columns);
  const std::size_t rows = std::min(slabs.rows, most_rows);
  const std::size_t count =
      columns < slabs.columns ? 1
                              : std::clamp<std::size_t>(block_size / slabs.size(), 1, slabs.count);
  return {slabs, types, {count, rows, columns}, divide_up(slabs.rows, rows)};
}

/// A block's values, in the input or in a thread's scratch memory. Its rows are `pitch` values
/// apart.
struct Values {
  const std::byte* x;
  const std::byte* y;
  Slabs shape;
  std::size_t pitch;
};

class BlockFolder {
 public:
  explicit BlockFolder(const HostPass& pass)
      : pass_(pass),
        value_bytes_(format_of(pass.types.value).bytes),
        room_bytes_(round_up(pass.block.count * pass.block.size() * value_bytes_, 64)) {
    // Each thread keeps its scratch memory, since allocating takes as long as a small reduction.
    thread_local std::vector<std::byte> room;
    if (room.size() < 4 * room_bytes_) room.resize(4 * room_bytes_);
    room_ = room.data();
  }

  void fold_block(std::size_t number, std::byte* out, const std::byte* x,
                  const std::byte* y) const {
    const auto& [slabs, types, block, rows_left] = pass_;
    const std::size_t column = number % pass_.windows() * block.columns;
    const std::size_t part = number / pass_.windows() % rows_left;
    const std::size_t slab = number / pass_.windows() / rows_left * block.count;
    const std::size_t row = part * block.rows;
    const Slabs shape{std::min(block.count, slabs.count - slab),
                      std::min(block.rows, slabs.rows - row),
                      std::min(block.columns, slabs.columns - column)};
    const std::size_t start =
        (slab * slabs.size() + row * slabs.columns + column) * format_of(types.in).bytes;

    Values values{x + start, types.is_dot ? y + start : nullptr, shape, slabs.columns};
    if (types.in != types.value) {
      values.x = widened(room(2), values.x, shape);
      if (values.y) values.y = widened(room(3), values.y, shape);
      values.pitch = shape.columns;
    }
    for (std::size_t turn = 0; turn == 0 || values.shape.rows > 1; ++turn)
      values = fold_once(room(turn % 2), values);
    const std::size_t first = (slab * rows_left + part) * slabs.columns + column;
    store(out + first * format_of(types.out).bytes, values.x, shape.count * shape.columns);
  }

 private:
  std::byte* room(std::size_t which) const { return room_ + which * room_bytes_; }

  const std::byte* widened(std::byte* to, const std::byte* from, Slabs shape) const {
    const bool is_contiguous = shape.columns == pass_.slabs.columns;
    const std::size_t run = is_contiguous ? shape.count * shape.size() : shape.columns;
    const std::size_t pitch = pass_.slabs.columns * format_of(pass_.types.in).bytes;
    for (std::size_t i = 0; i < (is_contiguous ? 1 : shape.rows); ++i)
      widen(to + i * run * value_bytes_, pass_.types.value, from + i * pitch, pass_.types.in, run);
    return to;
  }

  /// Row i of the result combines rows i, i + n, i + 2n and so on, where n is how many rows are
  /// left.
  Values fold_once(std::byte* to, const Values& from) const {
    const auto [count, rows, columns] = from.shape;
    if (from.pitch == 1 && rows % run_size == 0) {
      fold(to, from.x, from.y,
           {pass_.types.reduction, pass_.types.value, run_terms, run_width, run_width,
            count * rows / run_size, run_size, run_width});
      return {to, nullptr, {count, rows / run_terms, 1}, 1};
    }
    const std::size_t left = divide_up(rows, most_terms);
    const auto fold_rows = [&](std::size_t begin, std::size_t end, std::size_t terms) {
      if (begin == end) return;
      const std::size_t skipped = begin * from.pitch * value_bytes_;
      Fold job{pass_.types.reduction, pass_.types.value,        terms,
               left * from.pitch,     (end - begin) * columns,  from.shape.count,
               rows * from.pitch,     left * from.shape.columns};
      if (from.pitch != from.shape.columns) {
        job.width = job.to_pitch = from.shape.columns;
        job.repeats = end - begin;
        job.from_pitch = from.pitch;
      }
      fold(to + begin * columns * value_bytes_, from.x + skipped,
           from.y ? from.y + skipped : nullptr, job);
    };
    fold_rows(0, rows % left, rows / left + 1);
    fold_rows(rows % left, left, rows / left);
    return {to, nullptr, {count, left, columns}, columns};
  }

  void store(std::byte* to, const std::byte* values, std::size_t count) const {
    const auto [reduction, in, value, out, is_dot] = pass_.types;
    if (out == value) {
      std::memcpy(to, values, count * value_bytes_);
    } else if (reduction == Reduction::sum && format_of(out).is_integer()) {
      const std::size_t bytes = format_of(out).bytes;  // A sum wraps, so it keeps its low bytes.
      for (std::size_t i = 0; i < count; ++i)
        std::memcpy(to + i * bytes, values + i * value_bytes_, bytes);
    } else {
      narrow(to, out, values, value, count);
    }
  }

  const HostPass& pass_;
  std::size_t value_bytes_;
  std::size_t room_bytes_;
  std::byte* room_;
};

void run_pass(const HostPass& pass, std::byte* out, const std::byte* x, const std::byte* y) {
  const std::size_t block_bytes = pass.block.count * pass.block.size() *
                                  format_of(pass.types.in).bytes * (pass.types.is_dot ? 2 : 1);
  // A small array has one piece for each thread, which then finds it in its cache the next time.
  const std::size_t piece =
      std::clamp(divide_up(pass.blocks(), thread_count()), divide_up(128 * kib, block_bytes),
                 divide_up(2 * mib, block_bytes));
  parallel_pieces(pass.blocks(), piece, [&](std::size_t begin, std::size_t end) {
    const BlockFolder folder(pass);
    for (std::size_t number = begin; number < end; ++number) folder.fold_block(number, out, x, y);
  });
}

}  // namespace

void reduce_on_cpu(std::byte* out, const std::byte* x, const std::byte* y,
                   const std::vector<Slabs>& steps, PassTypes types) {
  const bool wraps = types.reduction == Reduction::sum && format_of(types.value).is_integer();
  types.value = wraps ? NumberType::uint64 : host_value_type(types.value);
  const std::vector<HostPass> passes = chain_passes<HostPass>(steps, types, plan_pass);
  HostBlock partials;
  for (const HostPass& pass : passes) {
    HostBlock results;
    if (&pass != &passes.back()) {
      const std::size_t count = pass.slabs.count * pass.rows_left * pass.slabs.columns;
      results = make_host_block(count * format_of(types.value).bytes);
    }
    run_pass(pass, results ? results.get() : out, partials ? partials.get() : x, y);
    partials = std::move(results);
  }
}

}  // namespace ferry::ops
