// Threads that wait for each other through memory. Each waits for one that starts later.
#include "show.h"

__global__ void locked(int* out) {
  while (atomicCAS(&out[1], 0, 1) != 0) {
  }
  volatile int* const total = out;
  *total = *total + 1;
  __threadfence();
  atomicExch(&out[1], 0);
}

__global__ void in_turn(int* out) {
  __shared__ volatile unsigned turn;
  if (threadIdx.x == 0) turn = blockDim.x - 1;
  __syncthreads();
  while (turn != threadIdx.x) {
  }
  volatile int* const hash = out;
  *hash = (*hash * 31 + threadIdx.x) % 9973;
  __threadfence_block();
  turn = threadIdx.x - 1;
}

__global__ void on_two_flags(volatile int* out) {
  if (threadIdx.x == 0) {
    while (out[1] + out[2] < 2) {
    }
    out[0] = 1;
  } else if (threadIdx.x % 31 == 0) {
    out[threadIdx.x / 31] = 1;
  }
}

__global__ void across_blocks(int* out) {
  if (threadIdx.x == 0) {
    atomicAdd(&out[1], 1);
    while (atomicAdd(&out[1], 0) < gridDim.x) {
    }
  }
  __syncthreads();
  atomicAdd(&out[0], atomicOr(&out[1], 0));
}

int main() {
  Output<int> out(3);
  locked<<<6, 70>>>(out);
  out.show("lock");
  in_turn<<<1, 70>>>(out);
  out.show("turns");
  on_two_flags<<<1, 64>>>(out);
  out.show("flags");
  across_blocks<<<40, 33>>>(out);
  out.show("blocks");
}
