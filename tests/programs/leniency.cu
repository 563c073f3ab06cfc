// What nvcc takes and clang alone would not, and what depends on knowing the sides.
#include <algorithm>
#include <vector>

#include "show.h"

struct Complex {
  __host__ __device__ Complex() : re(1), im(2) {}
  float re, im;
};

struct Wide {
  char before;
  long double value;
  int after;
};

int only_for_host() { return 1; }
/// No kernel calls this.
__host__ __device__ int wrong_on_the_device() { return only_for_host(); }

__host__ __device__ int declared_for_both(int x);
int declared_for_both(int x) { return x + 1; }

__host__ __device__ constexpr int by_side() {
#ifdef __CUDA_ARCH__
  return 3;
#else
  return 5;
#endif
}

__device__ int count_in_helper() {
  __shared__ int counts[100];
  counts[threadIdx.x] = threadIdx.x;
  __syncthreads();
  return counts[blockDim.x - 1];
}

__global__ void strict(int* out, Wide wide, double real) {
  __shared__ Complex values[4];
  values[threadIdx.x].re = 6;
  __syncthreads();
  char by_constant[by_side()];
  const int narrowed[] = {real, sizeof by_constant};
  const unsigned all_bits = (1U << 32) - 1;  // NOLINT(*-shift-count-overflow)
#pragma unroll
  out[0] = values[blockDim.x - 1].re + count_in_helper();
  out[1] = narrowed[0] + narrowed[1];
  out[2] = declared_for_both(wide.before) + sizeof wide;
  out[3] = all_bits >> 20;
  out[4] = int(1e20F) >> 20;
}

__constant__ int constant_table[2] = {1, 2};

__global__ void spaces(int* out) {
  __shared__ int shared[4];
  int local[4];
  const void* const pointers[] = {out, shared + 1, constant_table + 1, local + 1};
  const void* const pointer = pointers[threadIdx.x];
  out[threadIdx.x] = __isGlobal(pointer) + 2 * __isShared(pointer) + 4 * __isConstant(pointer) +
                     8 * __isLocal(pointer);
  shared[threadIdx.x] = 7 + threadIdx.x;
  __syncthreads();
  const unsigned address = __cvta_generic_to_shared(shared);
  if (threadIdx.x == 0)
    out[4] = *static_cast<int*>(__cvta_shared_to_generic(address + 2 * sizeof(int)));
}

__global__ void newer_atomics(float* out) {
  atomicAdd(reinterpret_cast<float2*>(out), make_float2(1, 2));
  __nv_atomic_fetch_add(out + 2, 0.5F, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK);
  __shared__ float tiny;
  if (threadIdx.x != 0) return;
  tiny = 0;
  atomicAdd(&tiny, 1e-40F);
  out[3] = tiny;
  atomicAdd(out + 4, 1e-40F);
}

__global__ void formats() {
  const int count = printf("%d|%s|%5.2f|%c|%*d|%%|%lld|%hd|%.2s\n", 1, "two", 3.0F, '4', 3, 5, 6LL,
                           70000, "seven");
  printf("%d arguments\n", count);
}

int main() {
  Output<int> out(5);
  strict<<<1, 1>>>(out, {1, 2, 3}, 2.5);
  out.show("strict");
  VALUE(wrong_on_the_device() + declared_for_both(1) + by_side());
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, strict);
  VALUE(attributes.sharedSizeBytes);
  spaces<<<1, 4>>>(out);
  out.show("spaces");
  Output<float> reals(5);
  newer_atomics<<<1, 8>>>(reals);
  reals.show("atomics");
  formats<<<1, 1>>>();
  cudaDeviceSynchronize();
}
