// Emulates the warp-wide matrix instructions. The layouts are those of PTX's manual, and the
// results are an H100's, bit for bit.
//
// A fragment is made of tiles of 8 rows of 16 bytes, one tile to a register. Lane l holds word l %
// 4 of row l / 4.
#include <ferry_sim/formats.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "executor/matrix_operation.hpp"
#include "executor/observed.hpp"
#include "sdk/cuda/device/tensor_core.hpp"

namespace {

using ferry_sim::MatrixOperation;
using ferry_sim::MatrixRegisters;
using ferry_sim::NumberFormat;
using ferry_sim::Rounding;
using ferry_sim::warp_lanes;
using Fragment = MatrixRegisters::Fragment;
using Half = ferry_sim::FloatFormat<5, 10>;
using enum NumberFormat;

constexpr unsigned columns = 8;

constexpr unsigned bits_of(NumberFormat format) {
  constexpr std::array<unsigned, 13> widths{32, 64, 32, 16, 16, 8, 8, 32, 8, 8, 4, 4, 1};
  return widths[static_cast<std::size_t>(format)];
}

unsigned field_of(unsigned word, unsigned index, unsigned bits) {
  return bits == 32 ? word : word >> index * bits & ((1U << bits) - 1);
}

/// Returns element `k` of row `line` of A, or of column `line` of B. `tiles` is the number of tiles
/// in the direction of `line`.
unsigned factor_at(const Fragment& fragment, unsigned tiles, unsigned line, unsigned k,
                   unsigned bits) {
  const unsigned word = k * bits / 32;
  return field_of(fragment[word / 4 * tiles + line / 8][line % 8 * 4 + word % 4], k % (32 / bits),
                  bits);
}

// In C and D, a lane holds two adjacent elements of a row, and then the two that are 8 rows below.

unsigned element_at(const Fragment& fragment, unsigned lane, unsigned i, NumberFormat format) {
  return format == f16 ? field_of(fragment[i / 2][lane], i % 2, 16) : fragment[i][lane];
}

void set_element(Fragment& fragment, unsigned lane, unsigned i, NumberFormat format,
                 unsigned bits) {
  unsigned& word = fragment[format == f16 ? i / 2 : i][lane];
  word = format == f16 && i % 2 == 1 ? word | bits << 16 : bits;
}

void for_each_sum(unsigned rows, auto visit) {
  for (unsigned i = 0; i < rows / 4; ++i) {
    for (unsigned lane = 0; lane < warp_lanes; ++lane)
      visit(lane, i, lane / 4 + i / 2 * 8, lane % 4 * 2 + i % 2);
  }
}

void multiply_integers(MatrixRegisters& registers, const MatrixOperation& product) {
  const unsigned bits = bits_of(product.a);
  const auto value_of = [&](unsigned field, NumberFormat format) {
    const int sign = format == s8 || format == s4 ? 1 << (bits - 1) : 0;
    return static_cast<std::int16_t>((static_cast<int>(field) ^ sign) - sign);
  };
  using Line = std::array<std::int16_t, 256>;
  std::array<Line, 16> a;
  std::array<Line, columns> b;
  for (unsigned k = 0; k < product.depth; ++k) {
    for (unsigned row = 0; row < product.rows; ++row)
      a[row][k] = value_of(factor_at(registers.a, product.rows / 8U, row, k, bits), product.a);
    for (unsigned column = 0; column < columns; ++column)
      b[column][k] = value_of(factor_at(registers.b, 1, column, k, bits), product.b);
  }
  for_each_sum(product.rows, [&](unsigned lane, unsigned i, unsigned row, unsigned column) {
    int terms = 0;
    for (unsigned k = 0; k < product.depth; ++k)
      terms += product.kind == MatrixOperation::Kind::count_xor ? a[row][k] ^ b[column][k]
                                                                : a[row][k] * b[column][k];
    const std::int64_t sum = std::int64_t{static_cast<int>(registers.c[i][lane])} + terms;
    registers.d[i][lane] = static_cast<unsigned>(
        product.saturates ? std::clamp<std::int64_t>(sum, INT32_MIN, INT32_MAX) : sum);
  });
}

void multiply_doubles(MatrixRegisters& registers, const MatrixOperation& product) {
  const auto read = [](const Fragment& fragment, unsigned lane, unsigned i) {
    return std::bit_cast<double>(std::uint64_t{fragment[2 * i + 1][lane]} << 32 |
                                 fragment[std::size_t{2} * i][lane]);
  };
  const auto rounding = static_cast<Rounding>(product.rounding);
  for_each_sum(product.rows, [&](unsigned lane, unsigned i, unsigned row, unsigned column) {
    double sum = read(registers.c, lane, i);
    for (unsigned k = 0; k < product.depth; ++k) {
      const double a = read(registers.a, row * 4 + k, 0);
      const double b = read(registers.b, column * 4 + k, 0);
      sum = rounding == Rounding::nearest
                ? std::fma(a, b, sum)
                : ferry_round_double(rounding, ferry_sim::Arithmetic::multiply_add, a, b, sum);
    }
    registers.d[std::size_t{2} * i][lane] =
        static_cast<unsigned>(std::bit_cast<std::uint64_t>(sum));
    registers.d[2 * i + 1][lane] = static_cast<unsigned>(std::bit_cast<std::uint64_t>(sum) >> 32);
  });
}

/// Converts a narrow float to a float, which is always exact. It has no branch, so that the loops
/// that call it are vectorised.
template <NumberFormat Format>
float decode(unsigned bits) {
  if constexpr (Format == f16) {
    const unsigned size = (bits & 0x7fff) << 13;
    const auto finite = std::bit_cast<unsigned>(std::bit_cast<float>(size) * 0x1p112F);
    return std::bit_cast<float>((bits & 0x8000) << 16 | finite |
                                (size >= 0x0f800000 ? 0x7f800000 : 0));
  } else if constexpr (Format == e4m3) {
    return static_cast<float>(ferry_sim::E4m3::decode(bits));
  } else if constexpr (Format == e5m2) {
    return decode<f16>(bits << 8);
  } else {
    return std::bit_cast<float>(Format == bf16   ? bits << 16
                                : Format == tf32 ? bits >> 13 << 13
                                                 : bits);
  }
}

float decode_sum(unsigned bits, NumberFormat format) {
  return format == f16 ? decode<f16>(bits) : decode<f32>(bits);
}

unsigned encode_sum(float sum, NumberFormat format) {
  if (format == f16) return Half::encode(sum, Rounding::nearest);
  return std::isnan(sum) ? 0x7fffffff : std::bit_cast<unsigned>(sum);
}

/// Volta's m8n8k4 product, in which each group of 8 lanes multiplies its own matrices, and each
/// half of a group holds 4 rows. Later GPUs compute it with ordinary float arithmetic.
void multiply_in_groups(MatrixRegisters& registers, const MatrixOperation& product) {
  using Place = std::pair<unsigned, unsigned>;
  const auto place_of = [](unsigned lane, unsigned i, NumberFormat format) {
    return format == f16 ? Place{lane % 4 + lane / 16 * 4, i}
                         : Place{(lane & 1) + (i & 2) + lane / 16 * 4, (i & 5) + (lane & 2)};
  };
  std::array<std::array<std::array<float, 8>, 8>, 4> c;
  for (unsigned i = 0; i < 8 * warp_lanes; ++i) {
    const auto [row, column] = place_of(i / 8, i % 8, product.c);
    c[i / 32 % 4][row][column] =
        decode_sum(element_at(registers.c, i / 8, i % 8, product.c), product.c);
  }
  for (unsigned i = 0; i < 8 * warp_lanes; ++i) {
    const unsigned group = i / 32 % 4;
    const auto factor = [&](const Fragment& fragment, unsigned line, unsigned k, bool is_across) {
      const unsigned lane = line / 4 * 16 + group * 4 + (is_across ? k : line % 4);
      return decode<f16>(element_at(fragment, lane, is_across ? line % 4 : k, f16));
    };
    const auto [row, column] = place_of(i / 8, i % 8, product.d);
    std::array<float, 4> terms;  // A product of two halves is exact.
    for (unsigned k = 0; k < terms.size(); ++k)
      terms[k] = factor(registers.a, row, k, product.is_a_by_columns) *
                 factor(registers.b, column, k, product.is_b_by_rows);
    const float earlier = c[group][row][column];
    const float sum = product.d == f16 ? terms[0] + terms[1] + earlier + (terms[2] + terms[3])
                                       : 0.0F + terms[0] + terms[1] + terms[2] + terms[3] + earlier;
    set_element(registers.d, i / 8, i % 8, product.d, encode_sum(sum, product.d));
  }
}

/// Decodes the factors for one pass of the tensor core. With 8-bit floats, a pass takes two of
/// every four.
template <NumberFormat Format>
void read_factors(const Fragment& fragment, unsigned lines, unsigned depth, unsigned pass,
                  auto&& place) {
  constexpr unsigned bits = bits_of(Format);
  constexpr unsigned each_word = bits == 32 ? 1 : 2;
  for (unsigned tile = 0; tile < lines / 8 * depth / (4 * each_word); ++tile) {
    for (unsigned i = 0; i < each_word; ++i) {
      std::array<float, warp_lanes> values;
      for (unsigned lane = 0; lane < warp_lanes; ++lane)
        values[lane] = decode<Format>(field_of(fragment[tile][lane], 2 * pass + i, bits));
      const unsigned first_line = tile % (lines / 8) * 8;
      const unsigned first_k = tile / (lines / 8) * 4 * each_word + i;
      for (unsigned lane = 0; lane < warp_lanes; ++lane)
        place(first_line + lane / 4, first_k + lane % 4 * each_word) = values[lane];
    }
  }
}

void read_factors(NumberFormat format, auto&&... arguments) {
  switch (format) {
    case f16: return read_factors<f16>(arguments...);
    case bf16: return read_factors<bf16>(arguments...);
    case e4m3: return read_factors<e4m3>(arguments...);
    case e5m2: return read_factors<e5m2>(arguments...);
    default: return read_factors<tf32>(arguments...);
  }
}

/// An H100 converts 8-bit floats to halves, sums their products in two passes, and adds C last.
void multiply_floats(MatrixRegisters& registers, const MatrixOperation& product) {
  const unsigned passes = bits_of(product.a) == 8 ? 2 : 1;
  ferry_sim::TensorCore core{.depth = product.depth / passes,
                             .has_half_factors = product.a == f16 || passes == 2,
                             .has_half_sums = product.d == f16};
  const auto c_at = [&](unsigned lane, unsigned i) {
    return decode_sum(element_at(registers.c, lane, i, product.c), product.c);
  };
  for_each_sum(product.rows, [&](unsigned lane, unsigned i, unsigned row, unsigned column) {
    core.sums[row][column] = passes == 1 ? c_at(lane, i) : 0;
  });
  for (unsigned pass = 0; pass < passes; ++pass) {
    read_factors(product.a, registers.a, product.rows, core.depth, pass,
                 [&](unsigned row, unsigned k) -> float& { return core.a[row][k]; });
    read_factors(product.b, registers.b, columns, core.depth, pass,
                 [&](unsigned column, unsigned k) -> float& { return core.b[k][column]; });
    ferry_sim::accumulate(core);
  }
  for_each_sum(product.rows, [&](unsigned lane, unsigned i, unsigned row, unsigned column) {
    const float sum = core.sums[row][column];
    set_element(registers.d, lane, i, product.d,
                encode_sum(passes == 1 ? sum : sum + c_at(lane, i), product.d));
  });
}

/// Calls `visit` with the two indices of each 16-bit element: in the lanes' rows, and in the
/// fragments.
void for_each_half(const MatrixOperation& move, auto visit) {
  for (unsigned row = 0; row < move.rows; ++row) {
    for (unsigned column = 0; column < columns; ++column) {
      const unsigned at = move.is_transposed ? column * 8 + row % 8 : row % 8 * 8 + column;
      visit(column / 2 * 64 + row * 2 + column % 2, row / 8 * 64 + at);
    }
  }
}

void move_halves(MatrixRegisters& registers, const MatrixOperation& move) {
  using Halves = std::array<std::uint16_t, std::size_t{4} * 2 * warp_lanes>;
  Halves from;
  Halves to{};
  std::memcpy(from.data(), registers.a.data(), sizeof from);
  if (move.kind == MatrixOperation::Kind::load_rows) {
    for_each_half(move, [&](unsigned in_rows, unsigned in_tiles) { to[in_tiles] = from[in_rows]; });
  } else if (move.kind == MatrixOperation::Kind::store_rows) {
    for_each_half(move, [&](unsigned in_rows, unsigned in_tiles) { to[in_rows] = from[in_tiles]; });
  } else {
    for (unsigned i = 0; i < 64; ++i) to[i] = from[i % 8 * 8 + i / 8];
  }
  std::memcpy(registers.d.data(), to.data(), sizeof to);
}

/// In a checked build, each word of `values` has a word in `marks`, with a mark for each 16-bit
/// half.
struct MarkedRegisters {
  MatrixRegisters values;
  MatrixRegisters marks;
};

template <class Values>
Values* marks_of(Values* values) {
  constexpr std::size_t distance = sizeof(MatrixRegisters);
  constexpr std::size_t count = distance / sizeof(Values);
  return values + count;
}

/// Gives each sum the worst mark among its row of A, its column of B, and its element of C.
void mark_sums(MatrixRegisters& marks, const MatrixOperation& product) {
  const auto worst_in = [&](const Fragment& fragment, unsigned tiles, unsigned line) {
    unsigned worst = 0;
    for (unsigned k = 0; k < product.depth * bits_of(product.a) / 16; ++k)
      worst = std::max(worst, factor_at(fragment, tiles, line, k, 16));
    return worst;
  };
  std::array<unsigned, 16> rows{};
  std::array<unsigned, columns> across{};
  for (unsigned row = 0; row < product.rows; ++row)
    rows[row] = worst_in(marks.a, product.rows / 8U, row);
  for (unsigned column = 0; column < columns; ++column)
    across[column] = worst_in(marks.b, 1, column);
  for_each_sum(product.rows, [&](unsigned lane, unsigned i, unsigned row, unsigned column) {
    unsigned mark =
        std::max({rows[row], across[column], element_at(marks.c, lane, i, product.c) & 0xffff});
    if (mark != 0) mark |= ferry_sim::computed_mark;
    set_element(marks.d, lane, i, product.d, product.d == f16 ? mark : mark << 16 | mark);
  });
}

}  // namespace

extern "C" {

MatrixRegisters* ferry_matrix_registers(unsigned warp) {
  static thread_local std::array<MarkedRegisters, ferry_sim::max_block_threads / warp_lanes> all;
  return &all[warp].values;
}

void ferry_taint_register(std::uint32_t* word, ferry_sim::Taint taint) {
  const std::uint32_t mark = ferry_sim::mark_of(taint);
  *marks_of(word) = (taint & 0b0011 ? mark : 0) | (taint & 0b1100 ? mark << 16 : 0);
}

ferry_sim::Taint ferry_taint_of_register(const std::uint32_t* word) {
  const auto [low, high] = std::bit_cast<std::array<ferry_sim::Mark, 2>>(*marks_of(word));
  return ferry_sim::make_taint(std::max(low, high),
                               (low != 0 ? 0b0011U : 0) | (high != 0 ? 0b1100U : 0));
}

void ferry_taint_matrices(MatrixRegisters* registers, std::uint64_t first, std::uint64_t second) {
  const auto operation = std::bit_cast<MatrixOperation>(std::array{first, second});
  MatrixRegisters& marks = *marks_of(registers);
  if (operation.kind >= MatrixOperation::Kind::load_rows) return move_halves(marks, operation);
  if (operation.rows == 16 || operation.d == s32) return mark_sums(marks, operation);
  marks.d = operation.c == operation.d ? marks.c : Fragment{};
}

void ferry_operate_on_matrices(MatrixRegisters* registers, std::uint64_t first,
                               std::uint64_t second) {
  const auto operation = std::bit_cast<MatrixOperation>(std::array{first, second});
  if (operation.kind >= MatrixOperation::Kind::load_rows) return move_halves(*registers, operation);
  if (operation.d == s32) return multiply_integers(*registers, operation);
  if (operation.d == f64) return multiply_doubles(*registers, operation);
  operation.rows == 8 ? multiply_in_groups(*registers, operation)
                      : multiply_floats(*registers, operation);
}
}
