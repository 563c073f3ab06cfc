// Matrix products of a, which is m x k, and b.
#include "planted.h"

constexpr int tile = 8;
constexpr float masked = -1e9F;

// One block of 64 threads for each 8 x 8 tile of the result. b is k x n.
KERNEL(matmul) {
  __shared__ float a_tile[tile][tile];
  __shared__ float b_tile[tile][tile];
  const int x = threadIdx.x % tile;
  const int y = threadIdx.x / tile;
  const int tiles_across = (n + tile - 1) / tile;
  const int row = blockIdx.x / tiles_across * tile + y;
  const int column = blockIdx.x % tiles_across * tile + x;
  const int depth = HAS(last_term_dropped)      ? k - 1
                    : HAS(partial_tile_dropped) ? k / tile * tile
                                                : k;
  const int a_pitch = HAS(wrong_leading_dimension) ? m : k;

  float sum = HAS(sum_starts_at_one) ? 1 : 0;
  for (int start = 0; start < depth; start += tile) {
    if (!HAS(partial_tile_stale)) a_tile[y][x] = b_tile[y][x] = 0;
    if (row < m && start + x < depth) a_tile[y][x] = a[row * a_pitch + start + x];
    if (column < n && start + y < depth)
      b_tile[y][x] = b[HAS(operand_transposed) ? column * k + start + y : (start + y) * n + column];
    __syncthreads();
    if (HAS(sum_reset_each_tile)) sum = 0;
    if (HAS(first_term_twice) && start == 0) sum += a_tile[y][0] * b_tile[0][x];
    for (int i = 0; i < tile; ++i) {
      sum += HAS(operands_in_half) ? through_half(a_tile[y][i]) * through_half(b_tile[i][x])
                                   : a_tile[y][i] * b_tile[i][x];
    }
    __syncthreads();
  }

  if (row >= m || column >= n) return;
  if (HAS(guard_rounded_down) && row >= m / tile * tile) return;
  if (HAS(guard_sides_swapped) && (row >= n || column >= m)) return;
  out[HAS(result_transposed) ? column * m + row : row * n + column] =
      HAS(result_in_half) ? through_half(sum) : sum;
}

KERNEL(matmul_reference) {
  const int at = thread_index();
  if (at >= m * n) return;
  double sum = 0;
  for (int i = 0; i < k; ++i) sum += double{a[at / n * k + i]} * b[i * n + at % n];
  out[at] = sum;
}

// A layer with the weights b, which are n x k, and the bias c.
KERNEL(linear) {
  const int row = thread_index() / n;
  const int column = thread_index() % n;
  if (row >= m) return;
  const float bias = HAS(bias_missing) ? 0 : c[HAS(bias_by_row) ? row : column];
  float sum = 0;
  for (int i = 0; i < k; ++i)
    sum += a[row * k + i] * b[column * k + i] + (HAS(bias_in_loop) ? bias : 0);
  out[row * n + column] = HAS(stray_relu) ? fmaxf(sum + bias, 0) : sum + bias;
}

KERNEL(linear_reference) {
  const int at = thread_index();
  if (at >= m * n) return;
  double sum = c[at % n];
  for (int i = 0; i < k; ++i) sum += double{a[at / n * k + i]} * b[at % n * k + i];
  out[at] = sum;
}

// Causal attention scores of the queries a and the keys b, which are n x k.
KERNEL(scores) {
  const int query = thread_index() / n;
  const int key = thread_index() % n;
  if (query >= m) return;
  float sum = 0;
  for (int i = 0; i < k - HAS(last_term_dropped); ++i) sum += a[query * k + i] * b[key * k + i];
  const float scale = HAS(scale_missing) ? 1 : HAS(root_missing) ? 1.0F / k : rsqrtf(k);
  const bool is_masked = HAS(mask_takes_diagonal) ? key >= query
                         : HAS(mask_transposed)   ? key < query
                                                  : key > query && !HAS(mask_missing);
  out[query * n + key] = !is_masked ? sum * scale : HAS(mask_is_zero) ? 0 : masked;
}

KERNEL(scores_reference) {
  const int at = thread_index();
  if (at >= m * n) return;
  double sum = 0;
  for (int i = 0; i < k; ++i) sum += double{a[at / n * k + i]} * b[at % n * k + i];
  out[at] = at % n > at / n ? masked : sum / sqrt(static_cast<double>(k));
}

KERNEL(gelu) {
  const int at = thread_index();
  if (at >= m * n) return;
  const float x = a[at];
  float share = 0.5F * erfcf(-x * 0.70710678F);
  if (HAS(tanh_approximation))
    share = 0.5F + 0.5F * tanhf(0.79788456F * (x + 0.044715F * x * x * x));
  if (HAS(sigmoid_approximation)) share = 1 / (1 + expf(-1.702F * x));
  out[at] = x * share;
}

KERNEL(gelu_reference) {
  const int at = thread_index();
  if (at < m * n) out[at] = 0.5 * a[at] * erfc(-a[at] / sqrt(2.0));
}
