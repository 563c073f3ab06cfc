#include "show.h"

constexpr unsigned whole_warp = 0xffffffff;

__global__ void shuffles(int* out, int which) {
  const int t = threadIdx.y * blockDim.x + threadIdx.x;
  switch (which) {
    case 0: out[t] = __shfl_sync(whole_warp, t, 37); break;
    case 1: out[t] = __shfl_sync(whole_warp, t, t - 2, 8); break;
    case 2: out[t] = __shfl_up_sync(whole_warp, t, 3, 16); break;
    case 3: out[t] = __shfl_down_sync(whole_warp, t + 0.5, 5, 16) * 2; break;
    case 4: out[t] = __shfl_xor_sync(whole_warp, short(t), 9, 8); break;
    case 5: out[t] = __popc(__ballot_sync(whole_warp, t % 3 == 0) >> t % 32); break;
    case 6: out[t] = __any_sync(whole_warp, t == 40) + 2 * __all_sync(whole_warp, t < 50); break;
    case 7: out[t] = __ffs(__match_any_sync(whole_warp, t / 5)); break;
    case 8: out[t] = __reduce_add_sync(whole_warp, t) + __reduce_max_sync(whole_warp, -t); break;
    case 9:
      if (t % 2) {
        out[t] = __shfl_sync(0xaaaaaaaa, t, 3);
      } else {
        out[t] = __shfl_sync(0x55555555, t, 4);
      }
      break;
    case 10:
      if (t % 32 < 5) out[t] = __activemask();
      break;
    case 11:
      if (t % 32 < 7) out[t] = __ballot_sync(whole_warp, 1);  // The others have left.
      break;
    default: {
      const int count = __syncthreads_count(t % 4 == 0);
      const int any = __syncthreads_or(t == 63);
      out[t] = count + 100 * !!any + 1000 * !!__syncthreads_and(t < 63);
    }
  }
}

__device__ void add_last_warp(volatile int* sums, unsigned t) {
  sums[t] += sums[t + 32];
  sums[t] += sums[t + 16];
  sums[t] += sums[t + 8];
  sums[t] += sums[t + 4];
  sums[t] += sums[t + 2];
  sums[t] += sums[t + 1];
}

__global__ void reduce(int* out) {
  __shared__ int sums[256];
  const unsigned t = threadIdx.x;
  sums[t] = t + blockIdx.x;
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 32; half /= 2) {
    if (t < half) sums[t] += sums[t + half];
    __syncthreads();
  }
  if (t < 32) add_last_warp(sums, t);
  if (t == 0) out[blockIdx.x] = sums[0];
}

// Lanes read from below, and drop out of the steps one by one.
__global__ void scan(int* out) {
  __shared__ volatile int sums[64];
  const unsigned t = threadIdx.x;
  const unsigned lane = t % 32;
  sums[t] = t;
  if (lane >= 1) sums[t] += sums[t - 1];
  if (lane >= 2) sums[t] += sums[t - 2];
  if (lane >= 4) sums[t] += sums[t - 4];
  if (lane >= 8) sums[t] += sums[t - 8];
  if (lane >= 16) sums[t] += sums[t - 16];
  out[t] = sums[t] + 10000 * (sums[t | 31] % 10);
}

__device__ __noinline__ void keep_larger(volatile int* values, unsigned t, unsigned step) {
  if (values[t + step] > values[t]) values[t] = values[t + step];
}

// Lanes that skip a store get to the next round, or the next call, ahead of those that make it.
__global__ void largest(int* out, int form) {
  __shared__ volatile int values[96];
  const unsigned t = threadIdx.x;
  values[t] = t == blockIdx.x ? 9 : 0;
  __syncthreads();
  if (t >= 32) return;
  unsigned step = 32;
  if (form == 0) {
#pragma unroll 1
    for (; step > 0; step /= 2)
      if (t < step && values[t + step] > values[t]) values[t] = values[t + step];
  } else if (form == 1) {
    while (step > 0) {
      keep_larger(values, t, step);
      step /= 2;
    }
  } else if (form == 2) {
    do {
      if (values[t + step] > values[t]) values[t] = values[t + step];
    } while ((step /= 2) > 0);
  } else {
    keep_larger(values, t, 32);
    keep_larger(values, t, 16);
    keep_larger(values, t, 8);
    keep_larger(values, t, 4);
    keep_larger(values, t, 2);
    keep_larger(values, t, 1);
  }
  if (t == 0) out[blockIdx.x] = values[0];
}

__global__ void leave_early(int* out) {
  __shared__ int values[5];
  if (threadIdx.x < 30 || threadIdx.x >= 35) return;
  values[threadIdx.x - 30] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x - 30] = values[34 - threadIdx.x];
}

int main() {
  Output<int> out(64);
  for (int which = 0; which <= 12; ++which) {
    shuffles<<<1, dim3(16, 4)>>>(out, which);
    printf("%d", which);
    out.show("");
  }
  scan<<<1, 64>>>(out);
  out.show("scan");
  for (int form = 0; form < 4; ++form) {
    largest<<<64, 96>>>(out, form);
    out.show("largest");
  }
  Output<int> few(5);
  reduce<<<5, 256>>>(few);
  few.show("reduce");
  leave_early<<<1, 100>>>(few);
  few.show("barrier");
}
