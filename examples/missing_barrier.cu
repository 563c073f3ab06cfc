// Reverses each block's share of an array. It has a fault, for `ferry check` to find.
#include <vector>

__global__ void reverse(int* data) {
  __shared__ int tile[256];
  int* const share = data + blockIdx.x * blockDim.x;
  tile[threadIdx.x] = share[threadIdx.x];
  share[threadIdx.x] = tile[255 - threadIdx.x];
}

int main() {
  std::vector<int> host(1024, 1);
  const size_t bytes = host.size() * sizeof(int);
  int* data = nullptr;
  cudaMalloc(&data, bytes);
  cudaMemcpy(data, host.data(), bytes, cudaMemcpyHostToDevice);
  reverse<<<4, 256>>>(data);
  cudaMemcpy(host.data(), data, bytes, cudaMemcpyDeviceToHost);
  cudaFree(data);
}
