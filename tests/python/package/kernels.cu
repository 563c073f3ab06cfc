// The kernels of the package's tests. A FAULT marks each line that a test expects to be named.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cassert>

struct Body {
  float mass;
  char tag;
};

__device__ int index_of_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void twice(float* out, const float* in, int n) {
  const int i = index_of_thread();
  if (i < n) out[i] = 2 * in[i];
}

__global__ void add_to(float* sum, const float* term, int n) {
  const int i = index_of_thread();
  if (i < n) sum[i] += term[i];
}

__global__ void unguarded(float* out, const float* in) {
  out[index_of_thread()] = in[0];  // FAULT: unguarded
}

__global__ void scratches_input(float* out, float* in, int n) {
  const int i = index_of_thread();
  if (i >= n) return;
  out[i] = in[i];
  if (i == 5) in[i] = 0;
}

__global__ void wrong_at_seventy(float* out, const float* in, int n) {
  const int i = index_of_thread();
  if (i < n) out[i] = in[i];
  if (i == 70) out[i] = 9;  // FAULT: seventy
}

__global__ void values(double* out, int number, unsigned long long large, float real, bool flag,
                       __half half, float2 pair, Body body, const float* maybe) {
  out[0] = number;
  out[1] = static_cast<double>(large >> 60);
  out[2] = real;
  out[3] = flag;
  out[4] = __half2float(half);
  out[5] = pair.y;
  out[6] = body.mass;
  out[7] = maybe == nullptr;
}

__global__ void widen(float4* out, const __nv_bfloat16* in) {
  const float value = __bfloat162float(in[threadIdx.x]);
  out[threadIdx.x] = {value, value, value, value};
}

__global__ void make_bodies(Body* bodies, int n) {
  const int i = index_of_thread();
  if (i >= n) return;
  bodies[i].mass = static_cast<float>(i);
  bodies[i].tag = 'b';
}

__global__ void reverse(int* data) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

__global__ void racy(int* total) {
  *total += static_cast<int>(threadIdx.x);  // FAULT: racy
}

__global__ void copies_unset(int* out) {
  __shared__ int tile[32];
  if (threadIdx.x < 16) tile[threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x];  // FAULT: unset
}

__global__ void makes_nan(float* out, float zero) {
  out[0] = 0 / zero;  // FAULT: nan
}

__device__ __noinline__ int descend(volatile int* depth, int left) {
  volatile int frame[64];
  frame[left % 64] = *depth;
  return left == 0 ? 0 : descend(depth, left - 1) + frame[left % 64];
}

__global__ void crashes(int* data, int how) {
  if (how == 0) *reinterpret_cast<volatile int*>(data[0] + 8L) = 1;
  if (how == 1) __trap();
  if (how == 2) assert(data[0] == 1);
  if (how == 3) data[0] = descend(data, 1 << 20);
}

__global__ void large_frame(float* out, int at) {
  volatile float local[300000];
  local[at] = 1;
  *out = local[at];
}

/// Block b takes row b. `start` is what a maximum starts from, and `most` how many it looks at.
__global__ void sum_and_maximum(float* sums, float* maxima, const float* x, int n, float start,
                                int most) {
  float sum = 0;
  for (int i = 0; i < n; ++i) sum += x[blockIdx.x * n + i];
  for (int i = 0; i < min(n, most); ++i) start = fmaxf(start, x[blockIdx.x * n + i]);
  sums[blockIdx.x] = sum;
  maxima[blockIdx.x] = start;
}

__global__ void spins(unsigned* out, unsigned step) {
  unsigned state = 1;
  while (state != 0) state = state * step + 2;
  *out = state;
}

template <class T>
__global__ void fill(T* out, T value) {
  out[threadIdx.x] = value;
}
