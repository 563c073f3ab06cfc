// Launches and copies that cannot be done, and kernels that end themselves.
#include <cassert>

#include "cases.h"
#include "device_array.h"

__global__ void mark(int* ran) { atomicExch(ran, 1); }

CASE(block_too_large) {
  DeviceArray<int> ran(1);
  const dim3 block(32, fixed ? 32 : 64);
  mark<<<1, block>>>(ran);  // block_too_large: bad-launch
  return ran.at(0) == 1;
}

CASE(empty_grid) {
  DeviceArray<int> ran(1);
  const int count = 100;
  const int blocks = (fixed ? count + 127 : count) / 128;
  mark<<<blocks, 128>>>(ran);  // empty_grid: bad-launch
  return ran.at(0) == 1;
}

CASE(grid_too_tall) {
  DeviceArray<int> ran(1);
  const dim3 grid(1, fixed ? 256 : 65536);
  mark<<<grid, 1>>>(ran);  // grid_too_tall: bad-launch
  return ran.at(0) == 1;
}

CASE(too_much_shared) {
  DeviceArray<int> ran(1);
  const int bytes = 64 * 1024;
  if (fixed) cudaFuncSetAttribute(mark, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  mark<<<1, 32, bytes>>>(ran);  // too_much_shared: bad-launch
  return ran.at(0) == 1;
}

__global__ void __launch_bounds__(64) mark_in_small_blocks(int* ran) { atomicExch(ran, 1); }
CASE(over_launch_bounds) {
  DeviceArray<int> ran(1);
  mark_in_small_blocks<<<1, fixed ? 64 : 128>>>(ran);  // over_launch_bounds: bad-launch
  return ran.at(0) == 1;
}

CASE(wrong_direction) {
  DeviceArray<int> values(8, 5);
  std::vector<int> got(8);
  const cudaMemcpyKind direction = fixed ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
  cudaMemcpy(got.data(), values, 8 * sizeof(int), direction);  // wrong_direction: bad-copy
  return all_are(got, 5);
}

CASE(upload_too_long) {
  const std::vector<double> host(8, 0.5);
  const size_t bytes = 8 * sizeof(double);
  double* device = nullptr;
  cudaMalloc(&device, fixed ? bytes : 8 * sizeof(float));
  cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice);  // upload_too_long: bad-copy
  cudaFree(device);
  return cudaGetLastError() == cudaSuccess;
}

CASE(download_too_far) {
  DeviceArray<int> values(counting(8));
  const int* last = values.get() + (fixed ? 7 : 8);
  int got = 0;
  cudaMemcpy(&got, last, sizeof got, cudaMemcpyDeviceToHost);  // download_too_far: bad-copy
  return got == 7;
}

CASE(never_allocated) {
  const int value = 5;
  int* device = nullptr;
  if (fixed) cudaMalloc(&device, sizeof value);
  cudaMemcpy(device, &value, sizeof value, cudaMemcpyHostToDevice);  // never_allocated: bad-copy
  cudaFree(device);
  return cudaGetLastError() == cudaSuccess;
}

CASE(memset_too_long) {
  DeviceArray<char> flags(64, 1);
  cudaMemset(flags, 0, fixed ? 64 : 64 * sizeof(int));  // memset_too_long: bad-copy
  return all_are(flags.download(), '\0');
}

__constant__ float taps[4];
CASE(symbol_too_small) {
  const float wide[5] = {1, 4, 6, 4, 1};
  cudaMemcpyToSymbol(taps, wide, fixed ? sizeof taps : sizeof wide);  // symbol_too_small: bad-copy
  return cudaGetLastError() == cudaSuccess;
}

CASE(short_pitch) {
  DeviceArray<int> image(4 * 8, 5);
  int got[4 * 8] = {};
  const size_t row = 8 * sizeof(int);
  const size_t pitch = fixed ? row : 8;
  cudaMemcpy2D(got, row, image, pitch, row, 4, cudaMemcpyDeviceToHost);  // short_pitch: bad-copy
  return got[31] == 5;
}

CASE(unusual_copies) {
  DeviceArray<int> values(counting(8));
  int got[4] = {};
  cudaMemcpy(values, values.get() + 4, sizeof got, cudaMemcpyDefault);
  cudaMemcpy(got, values, sizeof got, cudaMemcpyDefault);
  cudaMemcpy(values, got, 0, cudaMemcpyHostToDevice);
  cudaMemcpy(got, got + 2, 2 * sizeof(int), cudaMemcpyHostToHost);
  return cudaGetLastError() == cudaSuccess && got[0] == 6;
}

__global__ void check_limit(const int* values, int limit) {
  assert(values[threadIdx.x] < limit);  // failed_assert: kernel-failure
}
CASE(failed_assert) {
  DeviceArray<int> values(counting(32));
  check_limit<<<1, 32>>>(values, fixed ? 32 : 20);
  return cudaDeviceSynchronize() == cudaSuccess;
}

__global__ void require_whole_warps() {
  if (blockDim.x % 32 != 0) __trap();  // trapped: kernel-failure
}
CASE(trapped) {
  require_whole_warps<<<1, fixed ? 64 : 48>>>();
  return cudaDeviceSynchronize() == cudaSuccess;
}

__global__ void average(int* sums, const int* counts, bool fixed) {
  const int count = counts[threadIdx.x];
  if (fixed && count == 0) return;
  sums[threadIdx.x] /= count;  // division_by_zero: kernel-failure
}
CASE(division_by_zero) {
  DeviceArray<int> sums(4, 12);
  DeviceArray<int> counts(counting(4));
  average<<<1, 4>>>(sums, counts, fixed);
  return sums.at(3) == 4;
}

CASE(address_of_the_vector) {
  DeviceArray<int> values(counting(256));
  std::vector<int> host(256);
  void* const to = fixed ? static_cast<void*>(host.data()) : &host;
  cudaMemcpy(to, values, 1024, cudaMemcpyDeviceToHost);  // address_of_the_vector: bad-copy
  return host[255] == 255;
}
