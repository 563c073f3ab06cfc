// An ordinary CUDA program, which knows nothing of Ferry: ferry run examples/reduce.cu
#include <cstdio>
#include <numeric>
#include <vector>

constexpr int block_size = 256;

__global__ void sum(const int* values, int count, int* total) {
  __shared__ int partial[block_size];
  const unsigned t = threadIdx.x;
  const int i = static_cast<int>(blockIdx.x * blockDim.x + t);
  partial[t] = i < count ? values[i] : 0;
  for (unsigned half = block_size / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) partial[t] += partial[t + half];
  }
  if (t == 0) atomicAdd(total, partial[0]);
}

int main() {
  constexpr int count = 50'000;
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 1);

  int* device_values = nullptr;
  int* total = nullptr;
  cudaMalloc(&device_values, count * sizeof(int));
  cudaMallocManaged(&total, sizeof(int));
  cudaMemcpy(device_values, values.data(), count * sizeof(int), cudaMemcpyHostToDevice);
  *total = 0;

  sum<<<(count + block_size - 1) / block_size, block_size>>>(device_values, count, total);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  std::printf("1 + ... + %d = %d\n", count, *total);
  const bool is_right = *total == std::accumulate(values.begin(), values.end(), 0);
  cudaFree(device_values);
  cudaFree(total);
  return is_right ? 0 : 1;
}
