// Accesses outside an allocation or an array.
#include "cases.h"
#include "device_array.h"

__global__ void fill_rounded_up(int* out, int count, bool fixed) {
  const int i = global_index();
  if (fixed ? i >= count : i > count) return;
  out[i] = 7;  // past_the_end: out-of-bounds
}
CASE(past_the_end) {
  DeviceArray<int> out(100);
  fill_rounded_up<<<4, 32>>>(out, 100, fixed);
  return all_are(out.download(), 7);
}

__global__ void differences(int* out, const int* in, bool fixed) {
  const int i = global_index();
  if (fixed && i == 0) return;
  out[i] = in[i] - in[i - 1];  // negative_index: out-of-bounds
}
CASE(negative_index) {
  DeviceArray<int> in(counting(64));
  DeviceArray<int> out(64, 1);
  differences<<<2, 32>>>(out, in, fixed);
  return all_are(out.download(), 1);
}

// Allocations that lay end to end would let this store land in a neighbour unseen.
__global__ void mark_rows(int* out, size_t stride) {
  out[threadIdx.x * stride] = 1;  // far_store: out-of-bounds
}
CASE(far_store) {
  DeviceArray<int> before(1 << 18);
  DeviceArray<int> out(2);
  DeviceArray<int> after(1 << 18);
  mark_rows<<<1, 2>>>(out, fixed ? 1 : 1 << 17);
  return all_are(out.download(), 1);
}

__global__ void clear_words(int* words) {
  words[threadIdx.x] = 0;  // straddles_the_end: out-of-bounds
}
CASE(straddles_the_end) {
  DeviceArray<char> text(fixed ? 32 : 30, 'x');
  clear_words<<<1, 8>>>(reinterpret_cast<int*>(text.get()));
  return all_are(text.download(), '\0');
}

__global__ void count_values(int* bins, const int* values) {
  atomicAdd(&bins[values[threadIdx.x] / 8], 1);  // atomic_past_the_end: out-of-bounds
}
CASE(atomic_past_the_end) {
  DeviceArray<int> values(counting(64));
  DeviceArray<int> bins(fixed ? 8 : 7);
  count_values<<<1, 64>>>(bins, values);
  return all_are(bins.download(), 8);
}

__global__ void rotate_static(int* values, bool fixed) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  tile[t] = values[t];
  __syncthreads();
  values[t] = tile[fixed ? (t + 1) % 64 : t + 1];  // static_shared: out-of-bounds
}
CASE(static_shared) {
  DeviceArray<int> values(counting(64));
  rotate_static<<<1, 64>>>(values, fixed);
  return values.at(0) == 1 && values.at(63) == 0;
}

__global__ void reverse_dynamic(int* values) {
  extern __shared__ int room[];
  room[threadIdx.x] = values[threadIdx.x];  // dynamic_shared: out-of-bounds
  __syncthreads();
  values[threadIdx.x] = room[blockDim.x - 1 - threadIdx.x];  // dynamic_shared: out-of-bounds
}
CASE(dynamic_shared) {
  DeviceArray<int> values(counting(64));
  reverse_dynamic<<<1, 64, fixed ? 64 * sizeof(int) : 64>>>(values);
  return values.at(0) == 63;
}

__global__ void weigh(int* out, int count) {
  __shared__ int values[32];
  __shared__ int weights[32];
  const int t = threadIdx.x;
  if (t < 32) weights[t] = 2;
  __syncthreads();
  if (t < count) values[t] = 3;  // into_next_shared: out-of-bounds
  __syncthreads();
  if (t < 32) out[t] = values[t] * weights[t];
}
CASE(into_next_shared) {
  DeviceArray<int> out(32);
  weigh<<<1, 64>>>(out, fixed ? 32 : 40);
  return all_are(out.download(), 6);
}

__device__ int totals[16];
__device__ int spare_totals[16];
__global__ void set_totals() {
  spare_totals[threadIdx.x] = 0;  // device_array: out-of-bounds
  if (threadIdx.x < 16) totals[threadIdx.x] = 5;
}
CASE(device_array) {
  set_totals<<<1, fixed ? 16 : 17>>>();
  std::vector<int> got(16);
  cudaMemcpyFromSymbol(got.data(), totals, 16 * sizeof(int));
  return all_are(got, 5);
}

__constant__ int taps[3];
__global__ void sum_taps(int* sum, int count) {
  for (int i = 0; i < count; ++i) *sum += taps[i];  // constant_array: out-of-bounds
}
CASE(constant_array) {
  const int binomial[] = {1, 2, 1};
  cudaMemcpyToSymbol(taps, binomial, sizeof binomial);
  DeviceArray<int> sum(1);
  sum_taps<<<1, 1>>>(sum, fixed ? 3 : 4);
  return sum.at(0) == 4;
}

__global__ void add_bias(int* values, const int* bias) {
  values[threadIdx.x] += bias[threadIdx.x];  // null_pointer: out-of-bounds
}
CASE(null_pointer) {
  DeviceArray<int> values(32, 1);
  DeviceArray<int> bias(32, 2);
  add_bias<<<1, 32>>>(values, fixed ? bias.get() : nullptr);
  return all_are(values.download(), 3);
}

__global__ void use_scratch(int* out, size_t bytes) {
  int* scratch = static_cast<int*>(malloc(bytes));
  if (scratch == nullptr) return;
  for (int i = 0; i < 8; ++i) scratch[i] = i;  // kernel_malloc: out-of-bounds
  out[threadIdx.x] = scratch[7];               // kernel_malloc: out-of-bounds
  free(scratch);
}
CASE(kernel_malloc) {
  DeviceArray<int> out(4);
  use_scratch<<<1, 4>>>(out, fixed ? 8 * sizeof(int) : 8);
  return all_are(out.download(), 7);
}

__global__ void number_managed(int* values) {
  values[threadIdx.x] = threadIdx.x;  // managed_overrun: out-of-bounds
}
CASE(managed_overrun) {
  int* values = nullptr;
  cudaMallocManaged(&values, 30 * sizeof(int));
  number_managed<<<1, fixed ? 30 : 32>>>(values);
  cudaDeviceSynchronize();
  const bool right = values[29] == 29;
  cudaFree(values);
  return right;
}

// Only following a pointer is a fault, and an index may be negative.
__global__ void sum_backwards(int* sum, const int* end, int count) {
  for (int i = 1; i <= count; ++i) *sum += end[-i];
}
CASE(end_pointer) {
  DeviceArray<int> values(counting(64));
  DeviceArray<int> sum(1);
  sum_backwards<<<1, 1>>>(sum, values.get() + 64, 64);
  return sum.at(0) == 2016;
}
