// Everyday kernels, as textbooks write them, in one source for CUDA and OpenCL. suite.cpp has their
// inputs and grids. They all have the same parameters, and each uses those that it needs.
#include <ferry/kernel.h>

#define KERNEL(name)                                                           \
  FERRY_KERNEL void name(FERRY_GLOBAL float* out, FERRY_GLOBAL const float* a, \
                         FERRY_GLOBAL const float* b, FERRY_GLOBAL const int* indices, int n)

#define GLOBAL_INDEX(axis) \
  ((int)(ferry_block_index(axis) * ferry_block_size(axis) + ferry_thread_index(axis)))
#define GRID_WIDTH ((int)(ferry_block_count(0) * ferry_block_size(0)))

KERNEL(saxpy) {
  const int i = GLOBAL_INDEX(0);
  if (i < n) out[i] = 2 * a[i] + b[i];
}

KERNEL(arithmetic_loop) {
  const int i = GLOBAL_INDEX(0);
  const float x = a[i];
  float sum = 0;
  for (int k = 0; k < n; ++k) sum = sum * x + b[k];
  out[i] = sum;
}

KERNEL(grid_stride) {
  for (int i = GLOBAL_INDEX(0); i < n; i += GRID_WIDTH) out[i] = 2 * a[i] + b[i];
}

FERRY_FUNCTION float sum_of_block(FERRY_IN_SHARED float* parts, float mine) {
  const unsigned thread = ferry_thread_index(0);
  parts[thread] = mine;
  ferry_barrier();
  for (unsigned rest = ferry_block_size(0) / 2; rest > 0; rest /= 2) {
    if (thread < rest) parts[thread] += parts[thread + rest];
    ferry_barrier();
  }
  return parts[0];
}

KERNEL(tree_sum) {
  FERRY_SHARED float parts[256];
  const int i = GLOBAL_INDEX(0);
  const float sum = sum_of_block(parts, i < n ? a[i] : 0);
  if (ferry_thread_index(0) == 0) out[ferry_block_index(0)] = sum;
}

KERNEL(dot_product) {
  FERRY_SHARED float parts[256];
  float mine = 0;
  for (int i = GLOBAL_INDEX(0); i < n; i += GRID_WIDTH) mine += a[i] * b[i];
  const float sum = sum_of_block(parts, mine);
  if (ferry_thread_index(0) == 0) out[ferry_block_index(0)] = sum;
}

KERNEL(scan) {
  FERRY_SHARED float sums[256];
  const unsigned thread = ferry_thread_index(0);
  sums[thread] = a[GLOBAL_INDEX(0)];
  ferry_barrier();
  for (unsigned step = 1; step < ferry_block_size(0); step *= 2) {
    const float before = thread >= step ? sums[thread - step] : 0;
    ferry_barrier();
    sums[thread] += before;
    ferry_barrier();
  }
  out[GLOBAL_INDEX(0)] = sums[thread];
}

KERNEL(plain_matmul) {
  const int column = GLOBAL_INDEX(0);
  const int row = GLOBAL_INDEX(1);
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  out[row * n + column] = sum;
}

KERNEL(tiled_matmul) {
  FERRY_SHARED float left[16][16];
  FERRY_SHARED float right[16][16];
  const int x = (int)ferry_thread_index(0);
  const int y = (int)ferry_thread_index(1);
  const int column = GLOBAL_INDEX(0);
  const int row = GLOBAL_INDEX(1);
  float sum = 0;
  for (int first = 0; first < n; first += 16) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    ferry_barrier();
    for (int k = 0; k < 16; ++k) sum += left[y][k] * right[k][x];
    ferry_barrier();
  }
  out[row * n + column] = sum;
}

// A block of 256 threads makes a tile of 64 by 64, and each thread 4 by 4 neighbours in it.
KERNEL(register_tiled_matmul) {
  FERRY_SHARED float left[64 * 16];
  FERRY_SHARED float right[16 * 64];
  const int thread = (int)ferry_thread_index(0);
  const int top = (int)ferry_block_index(1) * 64;
  const int side = (int)ferry_block_index(0) * 64;
  const int x = thread % 16 * 4;
  const int y = thread / 16 * 4;
  float sums[4][4] = {{0}};
  for (int first = 0; first < n; first += 16) {
    for (int i = thread; i < 64 * 16; i += 256) {
      left[i] = a[(top + i / 16) * n + first + i % 16];
      right[i] = b[(first + i / 64) * n + side + i % 64];
    }
    ferry_barrier();
    for (int k = 0; k < 16; ++k) {
      for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j) sums[i][j] += left[(y + i) * 16 + k] * right[k * 64 + x + j];
      }
    }
    ferry_barrier();
  }
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) out[(top + y + i) * n + side + x + j] = sums[i][j];
  }
}

KERNEL(tiled_transpose) {
  FERRY_SHARED float tile[32][33];
  const int x = (int)ferry_thread_index(0);
  const int y = (int)ferry_thread_index(1);
  const int top = (int)ferry_block_index(1) * 32;
  const int side = (int)ferry_block_index(0) * 32;
  for (int j = 0; j < 32; j += 8) tile[y + j][x] = a[(top + y + j) * n + side + x];
  ferry_barrier();
  for (int j = 0; j < 32; j += 8) out[(side + y + j) * n + top + x] = tile[x][y + j];
}

KERNEL(stencil) {
  const int x = GLOBAL_INDEX(0);
  const int y = GLOBAL_INDEX(1);
  const int i = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
    out[i] = 0.25F * (a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
  } else {
    out[i] = a[i];
  }
}

KERNEL(clamped_blur) {
  const int x = GLOBAL_INDEX(0) % n;
  const int y = GLOBAL_INDEX(0) / n;
  float sum = 0;
  for (int down = -2; down <= 2; ++down) {
    for (int across = -2; across <= 2; ++across)
      sum += a[min(max(y + down, 0), n - 1) * n + min(max(x + across, 0), n - 1)];
  }
  out[y * n + x] = sum / 25;
}

KERNEL(all_pairs) {
  const int i = GLOBAL_INDEX(0);
  float potential = 0;
  for (int j = 0; j < n; ++j) {
    const float dx = a[j] - a[i];
    const float dy = b[j] - b[i];
    potential += 1 / sqrt(dx * dx + dy * dy + 0.01F);
  }
  out[i] = potential;
}

// A block for each row of n.
KERNEL(softmax) {
  FERRY_SHARED float maxima[256];
  FERRY_SHARED float parts[256];
  const int thread = (int)ferry_thread_index(0);
  const int first = (int)ferry_block_index(0) * n;
  float most = a[first];
  for (int i = thread; i < n; i += 256) most = fmax(most, a[first + i]);
  maxima[thread] = most;
  ferry_barrier();
  for (int rest = 128; rest > 0; rest /= 2) {
    if (thread < rest) maxima[thread] = fmax(maxima[thread], maxima[thread + rest]);
    ferry_barrier();
  }
  float mine = 0;
  for (int i = thread; i < n; i += 256) mine += out[first + i] = exp(a[first + i] - maxima[0]);
  const float sum = sum_of_block(parts, mine);
  for (int i = thread; i < n; i += 256) out[first + i] /= sum;
}

// Each block counts its own n values.
KERNEL(histogram) {
  FERRY_SHARED int counts[256];
  const int thread = (int)ferry_thread_index(0);
  const int first = (int)ferry_block_index(0) * n;
  counts[thread] = 0;
  ferry_barrier();
  for (int i = thread; i < n; i += 256) ferry_atomic_add(&counts[(int)(a[first + i] * 256)], 1);
  ferry_barrier();
  out[GLOBAL_INDEX(0)] = (float)counts[thread];
}

// A thread for each row. `indices` has where each row starts, and then the columns.
KERNEL(spmv) {
  const int row = GLOBAL_INDEX(0);
  FERRY_GLOBAL const int* const columns = indices + n + 1;
  float sum = 0;
  for (int i = indices[row]; i < indices[row + 1]; ++i) sum += a[i] * b[columns[i]];
  out[row] = sum;
}

// Each block sorts its own 256 values.
KERNEL(bitonic_sort) {
  FERRY_SHARED float keys[256];
  const unsigned thread = ferry_thread_index(0);
  keys[thread] = a[GLOBAL_INDEX(0)];
  ferry_barrier();
  for (unsigned run = 2; run <= ferry_block_size(0); run *= 2) {
    for (unsigned step = run / 2; step > 0; step /= 2) {
      const unsigned other = thread ^ step;
      if (other > thread && (keys[thread] > keys[other]) == ((thread & run) == 0)) {
        const float mine = keys[thread];
        keys[thread] = keys[other];
        keys[other] = mine;
      }
      ferry_barrier();
    }
  }
  out[GLOBAL_INDEX(0)] = keys[thread];
}

// Neighbours go round very different numbers of times.
KERNEL(collatz) {
  const int i = GLOBAL_INDEX(0);
  int steps = 0;
  for (unsigned x = (unsigned)i % 100000 + 1; x != 1; ++steps) x = x % 2 ? 3 * x + 1 : x / 2;
  out[i] = (float)steps;
}

KERNEL(sine_and_logarithm) {
  const int i = GLOBAL_INDEX(0);
  out[i] = sin(a[i] * 3) + log(b[i] + 1);
}

KERNEL(rgb_to_grey) {
  const int i = GLOBAL_INDEX(0);
  FERRY_GLOBAL const ferry_u8* const pixel = (FERRY_GLOBAL const ferry_u8*)a + 3 * i;
  out[i] = (float)((77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) >> 8);
}

KERNEL(scale_float4) {
  const int i = GLOBAL_INDEX(0);
  float4 four = ((FERRY_GLOBAL const float4*)a)[i];
  four.x *= 2;
  four.y *= 3;
  four.z *= 4;
  four.w *= 5;
  ((FERRY_GLOBAL float4*)out)[i] = four;
}
