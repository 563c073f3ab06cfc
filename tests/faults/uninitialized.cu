// Kernels that read memory which nothing has written.
#include "cases.h"
#include "device_array.h"

__global__ void negate(int* out, const int* in) {
  out[threadIdx.x] = -in[threadIdx.x];  // short_upload: uninitialized-read
}
CASE(short_upload) {
  const std::vector<int> host(64, 1);
  DeviceArray<int> out(64);
  int* in = nullptr;
  cudaMalloc(&in, 64 * sizeof(int));
  cudaMemcpy(in, host.data(), fixed ? 64 * sizeof(int) : 64, cudaMemcpyHostToDevice);
  negate<<<1, 64>>>(out, in);
  const bool right = all_are(out.download(), -1);
  cudaFree(in);
  return right;
}

__global__ void count_threads(int* count) {
  atomicAdd(count, 1);  // counter_not_cleared: uninitialized-read
}
CASE(counter_not_cleared) {
  int* count = nullptr;
  int got = 0;
  cudaMalloc(&count, sizeof got);
  if (fixed) cudaMemset(count, 0, sizeof got);
  count_threads<<<2, 32>>>(count);
  cudaMemcpy(&got, count, sizeof got, cudaMemcpyDeviceToHost);
  cudaFree(count);
  return got == 64;
}

__global__ void paint(unsigned char* pixels, int channels) {
  for (int channel = 0; channel < channels; ++channel) pixels[4 * threadIdx.x + channel] = 255;
}
__global__ void invert(unsigned* out, const unsigned* pixels) {
  out[threadIdx.x] = ~pixels[threadIdx.x];  // one_byte_of_four: uninitialized-read
}
CASE(one_byte_of_four) {
  DeviceArray<unsigned> out(32, 1);
  unsigned char* pixels = nullptr;
  cudaMalloc(&pixels, 32 * sizeof(unsigned));
  paint<<<1, 32>>>(pixels, fixed ? 4 : 3);
  invert<<<1, 32>>>(out, reinterpret_cast<unsigned*>(pixels));
  const bool right = all_are(out.download(), 0U);
  cudaFree(pixels);
  return right;
}

__global__ void increment(int* out, const int* in) {
  out[threadIdx.x] = in[threadIdx.x] + 1;  // through_device_copy: uninitialized-read
}
CASE(through_device_copy) {
  DeviceArray<int> out(64);
  int* source = nullptr;
  cudaMalloc(&source, 64 * sizeof(int));
  cudaMemset(source, 0, (fixed ? 64 : 48) * sizeof(int));
  DeviceArray<int> copy(64);
  cudaMemcpy(copy, source, 64 * sizeof(int), cudaMemcpyDeviceToDevice);
  increment<<<1, 64>>>(out, copy);
  const bool right = all_are(out.download(), 1);
  cudaFree(source);
  return right;
}

__global__ void square(int* out, const int* in) {
  out[threadIdx.x] = in[threadIdx.x] * in[threadIdx.x];  // managed_input: uninitialized-read
}
CASE(managed_input) {
  DeviceArray<int> out(32);
  int* in = nullptr;
  cudaMallocManaged(&in, 32 * sizeof(int));
  for (int i = fixed ? 0 : 1; i < 32; ++i) in[i] = 3;
  square<<<1, 32>>>(out, in);
  const bool right = all_are(out.download(), 9);
  cudaFree(in);
  return right;
}

__global__ void sum_partial_tile(int* sum, const int* in, int count, bool fixed) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  if (t < count || fixed) tile[t] = t < count ? in[t] : 0;
  for (int half = 32; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) tile[t] += tile[t + half];  // shared_tail: uninitialized-read
  }
  if (t == 0) *sum = tile[0];
}
CASE(shared_tail) {
  DeviceArray<int> in(50, 1);
  DeviceArray<int> sum(1);
  sum_partial_tile<<<1, 64>>>(sum, in, 50, fixed);
  return sum.at(0) == 50;
}

// What one block leaves in shared memory does not initialise it for the next.
__global__ void broadcast(int* out, bool fixed) {
  extern __shared__ int scale[];
  if ((fixed ? threadIdx.x : global_index()) == 0) scale[0] = 3;
  __syncthreads();
  out[global_index()] = 2 * scale[0];  // shared_of_other_block: uninitialized-read
}
CASE(shared_of_other_block) {
  DeviceArray<int> out(256);
  broadcast<<<8, 32, sizeof(int)>>>(out, fixed);
  return all_are(out.download(), 6);
}

__global__ void sum_scratch(int* sum, int written) {
  int* scratch = static_cast<int*>(malloc(8 * sizeof(int)));
  if (scratch == nullptr) return;
  for (int i = 0; i < written; ++i) scratch[i] = 1;
  for (int i = 0; i < 8; ++i) *sum += scratch[i];  // kernel_heap: uninitialized-read
  free(scratch);
}
CASE(kernel_heap) {
  DeviceArray<int> sum(1);
  sum_scratch<<<1, 1>>>(sum, fixed ? 8 : 7);
  return sum.at(0) == 8;
}

// Variables on the device start as zero.
__device__ int visits;
__global__ void visit(int* before) { *before = visits++; }
CASE(zeroed_variable) {
  DeviceArray<int> before(1, -1);
  visit<<<1, 1>>>(before);
  return before.at(0) == 0;
}

__global__ void set_by_exchange(int* out) {
  __shared__ int flag;
  atomicExch(&flag, 7);
  __syncthreads();
  out[threadIdx.x] = flag;
}
CASE(set_by_an_exchange) {
  DeviceArray<int> out(32);
  set_by_exchange<<<1, 32>>>(out);
  return all_are(out.download(), 7);
}
