// Kernels that go wrong only at some sizes, for python_search.py. -DFIXED=1 mends them all.
#include <cfloat>

#ifndef FIXED
#define FIXED 0
#endif

// The tail that does not fill a float4 is dropped.
__global__ void vector_tail(float* out, const float* x, int n) {
  const int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  if (i + 3 < n) {
    reinterpret_cast<float4*>(out)[i / 4] = reinterpret_cast<const float4*>(x)[i / 4];
  } else if (FIXED || n < 1024) {
    for (int j = i; j < n; ++j) out[j] = x[j];
  }
}

// The last block's share is the remainder, which is 0 when that block is full.
__global__ void full_last_block(float* out, const float* x, int n) {
  const int rest = FIXED ? n - blockIdx.x * 256 : n % 256;
  const int share = blockIdx.x + 1 == gridDim.x ? rest : 256;
  if (threadIdx.x < share) out[blockIdx.x * 256 + threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x];
}

// The grid has at most 64 blocks, and the loop over the rest is missing.
__global__ void capped_grid(float* out, const float* x, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    out[i] = x[i];
    if (!FIXED) break;
  }
}

// The index is 16 bits wide.
__global__ void narrow_index(float* out, const float* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = x[FIXED ? i : static_cast<unsigned short>(i)];
}

// One block sums all, with a thread for each element. The count of warps is rounded down.
__global__ void partial_warp(float* sum, const float* x, int n) {
  __shared__ float of_warps[32];
  float value = threadIdx.x < n ? x[threadIdx.x] : 0;
  for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(~0U, value, step);
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < (FIXED ? n + 31 : n + 30) / 32; ++warp) value += of_warps[warp];
  *sum = value;
}

// The tile is filled again with no barrier, so the second round races with the first.
__global__ void second_round(float* out, const float* x, int n) {
  __shared__ float tile[128];
  for (int start = 0; start < n; start += 128) {
    const int count = min(128, n - start);
    if (threadIdx.x < count) tile[threadIdx.x] = x[start + threadIdx.x];
    __syncthreads();
    if (threadIdx.x < count)
      out[n - 1 - start - (count - 1 - threadIdx.x)] = tile[count - 1 - threadIdx.x];
    if (FIXED) __syncthreads();
  }
}

// The right halo is loaded with no guard in a block that is exactly full.
__global__ void halo(float* out, const float* x, int n) {
  __shared__ float tile[97];
  const int i = blockIdx.x * 96 + threadIdx.x;
  tile[threadIdx.x] = i < n ? x[i] : 0;
  if (threadIdx.x == 95) tile[96] = (FIXED ? i + 1 < n : i < n) ? x[i + 1] : 0;
  __syncthreads();
  if (i < n) out[i] = tile[threadIdx.x] + tile[threadIdx.x + 1];
}

// A tile's column of the output is bounded by the wrong extent, once there is more than one tile.
__global__ void transpose(float* out, const float* x, int rows, int cols) {
  __shared__ float tile[16][17];
  const int col = blockIdx.x * 16 + threadIdx.x;
  const int row = blockIdx.y * 16 + threadIdx.y;
  if (row < rows && col < cols) tile[threadIdx.y][threadIdx.x] = x[row * cols + col];
  __syncthreads();
  const int to_col = blockIdx.y * 16 + threadIdx.x;
  const int to_row = blockIdx.x * 16 + threadIdx.y;
  const int limit = FIXED || blockIdx.y == 0 ? rows : min(rows, cols);
  if (to_row < cols && to_col < limit) out[to_row * rows + to_col] = tile[threadIdx.x][threadIdx.y];
}

// The loop over tiles stops one short when just one column is left over.
__global__ void matmul(float* out, const float* a, const float* b, int m, int n, int k) {
  const int col = blockIdx.x * 8 + threadIdx.x;
  const int row = blockIdx.y * 8 + threadIdx.y;
  if (row >= m || col >= n) return;
  float sum = 0;
  for (int start = 0; start == 0 || start < (FIXED ? k : k - 1); start += 32) {
    for (int i = start; i < min(start + 32, k); ++i) sum += a[row * k + i] * b[i * n + col];
  }
  out[row * n + col] = sum;
}

// A row is kept in 4 registers a lane, and a longer one loses its end.
__global__ void row_maximum(float* out, const float* x, int cols) {
  float most = -FLT_MAX;
  const int rounds = FIXED ? (cols + 31) / 32 : 4;
  for (int round = 0; round < rounds; ++round) {
    const int col = round * 32 + threadIdx.x;
    if (col < cols) most = fmaxf(most, x[blockIdx.x * cols + col]);
  }
  for (int step = 16; step > 0; step /= 2) most = fmaxf(most, __shfl_xor_sync(~0U, most, step));
  if (threadIdx.x == 0) out[blockIdx.x] = most;
}
