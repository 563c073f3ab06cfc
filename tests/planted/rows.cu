// Softmax, norms, reductions and scans of a, which is m x n. Most have one block for each row.
#include "planted.h"

constexpr float epsilon = 1e-5F;

// Each thread keeps a running maximum and a sum that is scaled to it.
KERNEL(softmax) {
  const float* const row = a + blockIdx.x * n;
  const auto power = [=](float x) { return HAS(base_two) ? exp2f(x) : expf(x); };
  const int summed = HAS(partial_tile_dropped) ? n / block_size * block_size : n;
  float most = HAS(maximum_missing) || HAS(maximum_starts_at_zero) ? 0 : -3e38F;
  float sum = 0;
  for (int i = threadIdx.x; i < summed; i += block_size) {
    const float next = HAS(maximum_missing) ? 0 : fmaxf(most, row[i]);
    sum = sum * (HAS(rescale_missing) ? 1 : power(most - next)) + power(row[i] - next);
    most = next;
  }
  const float row_most = reduce_block(most, [](float x, float y) { return fmaxf(x, y); });
  const float total = sum_block(sum * power(most - row_most), bug);
  for (int i = threadIdx.x; i < n; i += HAS(no_stride_loop) ? n : block_size)
    out[blockIdx.x * n + i] = power(row[i] - row_most) / (HAS(scale_missing) ? 1 : total);
}

KERNEL(softmax_reference) {
  const int at = thread_index();
  if (at >= m * n) return;
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += exp(double{a[at / n * n + i]} - a[at]);
  out[at] = 1 / sum;
}

// With the weights b and the bias c.
KERNEL(layer_norm) {
  const float* const row = a + blockIdx.x * n;
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += block_size) sum += row[i];
  const float mean = sum_block(sum, bug) / n;
  const float centre = HAS(variance_not_centred) ? 0 : mean;
  float squares = 0;
  for (int i = threadIdx.x; i < n; i += block_size)
    squares += (row[i] - centre) * (row[i] - centre);
  const float variance = sum_block(squares, bug) / (n - HAS(divides_by_one_less)) + epsilon;
  const float scale = HAS(root_missing) ? 1 / variance : rsqrtf(variance);
  for (int i = threadIdx.x; i < n; i += block_size) {
    const float weight = HAS(weight_missing) ? 1 : b[HAS(weight_by_thread) ? threadIdx.x : i];
    const float centred = HAS(mean_not_subtracted) ? row[i] : row[i] - mean;
    out[blockIdx.x * n + i] = centred * scale * weight + (HAS(bias_missing) ? 0 : c[i]);
  }
}

KERNEL(layer_norm_reference) {
  const int at = thread_index();
  if (at >= m * n) return;
  const float* const row = a + at / n * n;
  double mean = 0;
  double variance = 0;
  for (int i = 0; i < n; ++i) mean += double{row[i]} / n;
  for (int i = 0; i < n; ++i) variance += (row[i] - mean) * (row[i] - mean) / n;
  out[at] = (a[at] - mean) / sqrt(variance + epsilon) * b[at % n] + c[at % n];
}

// With the weights b.
KERNEL(rms_norm) {
  const float* const row = a + blockIdx.x * n;
  const float* const measured = HAS(previous_row) && blockIdx.x > 0 ? row - n : row;
  float squares = 0;
  for (int i = threadIdx.x; i < n - HAS(last_term_dropped); i += block_size)
    squares += measured[i] * measured[i];
  const int padded = (n + block_size - 1) / block_size * block_size;
  const float mean = sum_block(squares, bug) / (HAS(divides_by_padded_length) ? padded : n);
  const float scale = HAS(epsilon_outside_root)
                          ? 1 / (sqrtf(mean) + epsilon)
                          : rsqrtf(mean + (HAS(epsilon_too_large) ? 1e-3F : epsilon));
  for (int i = threadIdx.x; i < n; i += block_size)
    out[blockIdx.x * n + i] = row[i] * scale * (b[i] + HAS(weight_plus_one));
}

KERNEL(rms_norm_reference) {
  const int at = thread_index();
  if (at >= m * n) return;
  double squares = 0;
  for (int i = at / n * n; i < at / n * n + n; ++i) squares += double{a[i]} * a[i];
  out[at] = a[at] / sqrt(squares / n + epsilon) * b[at % n];
}

KERNEL(row_mean) {
  const float* const row = a + blockIdx.x * n;
  const int summed = HAS(partial_tile_dropped) ? n / block_size * block_size : n;
  float sum = HAS(first_term_twice) && threadIdx.x == 0 ? row[0] : 0;
  for (int i = threadIdx.x; i < summed; i += block_size)
    sum = HAS(sum_in_half) ? through_half(sum + row[i]) : sum + row[i];
  const float total = sum_block(sum, bug);
  // NOLINTNEXTLINE(bugprone-integer-division): that is the bug.
  const float share = HAS(integer_reciprocal) ? 1 / n : 1.0F / (n - HAS(divides_by_one_less));
  if (threadIdx.x == 0 && blockIdx.x < m - HAS(guard_off_by_one)) out[blockIdx.x] = total * share;
}

KERNEL(row_mean_reference) {
  const int at = thread_index();
  if (at >= m) return;
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += a[at * n + i];
  out[at] = sum / n;
}

// One thread for each column.
KERNEL(column_max) {
  const int column = thread_index();
  if (column >= n) return;
  float most = HAS(maximum_starts_at_zero) ? 0 : a[column];
  for (int row = 0; row < m - HAS(last_term_dropped); ++row) {
    const float value = HAS(magnitude_for_value) ? fabsf(a[row * n + column]) : a[row * n + column];
    most = HAS(minimum_for_maximum) ? fminf(most, value) : fmaxf(most, value);
  }
  out[column] = most;
}

KERNEL(column_max_reference) {
  const int at = thread_index();
  if (at >= n) return;
  out[at] = -INFINITY;
  for (int i = at; i < m * n; i += n) out[at] = a[i] > out[at] ? a[i] : out[at];
}

// Inclusive sums along each row, a tile at a time, by Hillis and Steele's method.
KERNEL(scan) {
  __shared__ float sums[block_size];
  const int lane = threadIdx.x;
  const int reach = HAS(tree_stops_early) ? block_size / 2 : block_size;
  float carry = 0;
  for (int start = 0; start < n; start += block_size) {
    const int at = blockIdx.x * n + start + lane;
    const float own = start + lane < n ? a[at] : 0;
    sums[lane] = own;
    for (int stride = 1; stride < reach; stride *= 2) {
      __syncthreads();
      const float earlier = lane >= stride ? sums[lane - stride] : 0;
      __syncthreads();
      sums[lane] += earlier;
    }
    __syncthreads();
    if (start + lane < n) out[at] = carry + sums[lane] - (HAS(exclusive) ? own : 0);
    const float total = sums[block_size - 1 - HAS(carry_off_by_one)];
    carry = HAS(carry_lost) ? 0 : HAS(carry_not_accumulated) ? total : carry + total;
    __syncthreads();
  }
}

KERNEL(scan_reference) {
  const int at = thread_index();
  if (at >= m * n) return;
  double sum = 0;
  for (int i = at / n * n; i <= at; ++i) sum += a[i];
  out[at] = sum;
}
