// Each loop does its kernel's job as a programmer would write it for a CPU, in the order that suits
// the cache. They are compiled with -O3 for this processor.
#include "suite.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace peers {
namespace {

constexpr int block = 256;
constexpr int many = 1 << 22;
constexpr int striding_blocks = 256;

// The indices are ints, as the kernels' are.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
void saxpy(Arguments x, int begin, int end) {
  for (int i = begin; i < end; ++i) x.out[i] = 2 * x.a[i] + x.b[i];
}

void arithmetic_loop(Arguments x, int begin, int end) {
  for (int i = begin; i < end; ++i) {
    float sum = 0;
    for (int k = 0; k < x.n; ++k) sum = sum * x.a[i] + x.b[k];
    x.out[i] = sum;
  }
}

void tree_sum(Arguments x, int begin, int end) {
  for (int i = begin; i < end; ++i) x.out[i] = std::reduce(&x.a[i * block], &x.a[(i + 1) * block]);
}

void dot_product(Arguments x, int begin, int end) {
  std::fill(x.out + begin, x.out + end, 0);
  for (int round = 0; round < x.n; round += striding_blocks * block) {
    for (int i = begin, first = round + begin * block; i < end; ++i, first += block)
      x.out[i] += std::transform_reduce(&x.a[first], &x.a[first + block], &x.b[first], 0.0F);
  }
}

void scan(Arguments x, int begin, int end) {
  for (int first = begin * block; first < end * block; first += block)
    std::inclusive_scan(&x.a[first], &x.a[first + block], &x.out[first]);
}

void matmul(Arguments x, int begin, int end) {
  std::fill(&x.out[begin * x.n], &x.out[end * x.n], 0);
  for (int row = begin; row < end; ++row) {
    for (int k = 0; k < x.n; ++k) {
      for (int column = 0; column < x.n; ++column)
        x.out[row * x.n + column] += x.a[row * x.n + k] * x.b[k * x.n + column];
    }
  }
}

void transpose(Arguments x, int begin, int end) {
  constexpr int strip = 8;
  for (int side = 0; side < x.n; side += strip) {
    for (int row = begin; row < end; ++row) {
      for (int column = side; column < side + strip; ++column)
        x.out[row * x.n + column] = x.a[column * x.n + row];
    }
  }
}

void stencil(Arguments x, int begin, int end) {
  for (int y = begin; y < end; ++y) {
    const int first = y * x.n;
    const int last = first + x.n - 1;
    if (y == 0 || y == x.n - 1) {
      std::copy_n(&x.a[first], x.n, &x.out[first]);
      continue;
    }
    x.out[first] = x.a[first];
    for (int i = first + 1; i < last; ++i)
      x.out[i] = 0.25F * (x.a[i - 1] + x.a[i + 1] + x.a[i - x.n] + x.a[i + x.n]);
    x.out[last] = x.a[last];
  }
}

void clamped_blur(Arguments x, int begin, int end) {
  for (int i = begin; i < end; ++i) {
    float sum = 0;
    for (int down = -2; down <= 2; ++down) {
      for (int across = -2; across <= 2; ++across)
        sum += x.a[std::clamp(i / x.n + down, 0, x.n - 1) * x.n +
                   std::clamp(i % x.n + across, 0, x.n - 1)];
    }
    x.out[i] = sum / 25;
  }
}

void all_pairs(Arguments x, int begin, int end) {
  for (int i = begin; i < end; ++i) {
    float potential = 0;
    for (int j = 0; j < x.n; ++j) {
      const float dx = x.a[j] - x.a[i];
      const float dy = x.b[j] - x.b[i];
      potential += 1 / std::sqrt(dx * dx + dy * dy + 0.01F);
    }
    x.out[i] = potential;
  }
}

void softmax(Arguments x, int begin, int end) {
  for (int first = begin * x.n; first < end * x.n; first += x.n) {
    const float most = *std::max_element(&x.a[first], &x.a[first + x.n]);
    float sum = 0;
    for (int i = first; i < first + x.n; ++i) sum += x.out[i] = std::exp(x.a[i] - most);
    for (int i = first; i < first + x.n; ++i) x.out[i] /= sum;
  }
}

void histogram(Arguments x, int begin, int end) {
  for (int piece = begin; piece < end; ++piece) {
    std::array<int, block> counts{};
    for (int i = piece * x.n; i < (piece + 1) * x.n; ++i)
      ++counts[static_cast<std::size_t>(x.a[i] * block)];
    std::ranges::copy(counts, &x.out[piece * block]);
  }
}

void spmv(Arguments x, int begin, int end) {
  const int* const columns = x.indices + x.n + 1;
  for (int row = begin; row < end; ++row) {
    float sum = 0;
    for (int i = x.indices[row]; i < x.indices[row + 1]; ++i) sum += x.a[i] * x.b[columns[i]];
    x.out[row] = sum;
  }
}

void sort_blocks(Arguments x, int begin, int end) {
  for (int first = begin * block; first < end * block; first += block)
    std::sort(&x.out[first], std::copy_n(&x.a[first], block, &x.out[first]));
}

void collatz(Arguments x, int begin, int end) {
  for (int i = begin; i < end; ++i) {
    int steps = 0;
    for (unsigned k = static_cast<unsigned>(i) % 100000 + 1; k != 1; ++steps)
      k = k % 2 ? 3 * k + 1 : k / 2;
    x.out[i] = static_cast<float>(steps);
  }
}

void sine_and_logarithm(Arguments x, int begin, int end) {
  for (int i = begin; i < end; ++i) x.out[i] = std::sin(x.a[i] * 3) + std::log(x.b[i] + 1);
}

void rgb_to_grey(Arguments x, int begin, int end) {
  const auto* const bytes = reinterpret_cast<const unsigned char*>(x.a);
  for (int i = begin; i < end; ++i)
    x.out[i] = static_cast<float>(
        (77 * bytes[3 * i] + 150 * bytes[3 * i + 1] + 29 * bytes[3 * i + 2]) >> 8);
}

void scale_float4(Arguments x, int begin, int end) {
  for (int i = 4 * begin; i < 4 * end; i += 4) {
    for (int part = 0; part < 4; ++part)
      x.out[i + part] = x.a[i + part] * static_cast<float>(part + 2);
  }
}
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

/// Where each row starts, and then the columns. A row has from 8 to 24, near the diagonal.
std::vector<int> sparse_matrix(int rows) {
  std::minstd_rand random(1);
  const auto below = [&](int end) { return std::uniform_int_distribution(0, end - 1)(random); };
  std::vector<int> indices{0};
  std::vector<int> columns;
  for (int row = 0; row < rows; ++row) {
    for (int left = 8 + below(17); left > 0; --left) columns.push_back((row + below(4096)) % rows);
    indices.push_back(static_cast<int>(columns.size()));
  }
  indices.insert(indices.end(), columns.begin(), columns.end());
  return indices;
}

}  // namespace

std::vector<SuiteCase> suite() {
  using ferry::Grid;
  const auto threads = [](int count) { return Grid::of(count / block, block); };
  const auto square = [](int side) { return Grid::of({side / 16, side / 16}, {16, 16}); };
  constexpr int few = 1 << 18;
  constexpr int bodies = 1 << 12;
  constexpr int order = 512;
  constexpr int entries = order * order;
  constexpr int side = 2048;
  constexpr int row = 2048;
  constexpr int share = 16384;
  const Grid striding = Grid::of(striding_blocks, block);
  return {
      {"saxpy", threads(many), many, many, many, many, saxpy},
      {"arithmetic_loop", threads(few), 256, few, few, few, arithmetic_loop},
      {"grid_stride", striding, many, many, many, many, saxpy},
      {"tree_sum", threads(many), many, many / block, many, many / block, tree_sum},
      {"dot_product", striding, many, striding_blocks, many, striding_blocks, dot_product},
      {"scan", threads(many), many, many, many, many / block, scan},
      {"plain_matmul", square(order), order, entries, entries, order, matmul},
      {"tiled_matmul", square(order), order, entries, entries, order, matmul},
      {"register_tiled_matmul", Grid::of({order / 64, order / 64}, block), order, entries, entries,
       order, matmul},
      {"tiled_transpose", Grid::of({side / 32, side / 32}, {32, 8}), side, many, many, side,
       transpose},
      {"stencil", square(side), side, many, many, side, stencil},
      {"clamped_blur", threads(many), side, many, many, many, clamped_blur},
      {"all_pairs", threads(bodies), bodies, bodies, bodies, bodies, all_pairs},
      {"softmax", Grid::of(many / row, block), row, many, many, many / row, softmax},
      {"histogram", Grid::of(many / share, block), share, many / share * block, many, many / share,
       histogram},
      {"spmv", threads(few), few, few, 24 * few, few, spmv, sparse_matrix(few)},
      {"bitonic_sort", threads(few), few, few, few, few / block, sort_blocks},
      {"collatz", threads(few), few, few, 1, few, collatz},
      {"sine_and_logarithm", threads(many), many, many, many, many, sine_and_logarithm},
      {"rgb_to_grey", threads(many), many, many, many, many, rgb_to_grey},
      {"scale_float4", threads(many / 4), many, many, many, many / 4, scale_float4},
  };
}

}  // namespace peers
