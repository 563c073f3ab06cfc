// Takes the fault's name. A fault lasts as long as its process, so each needs a run of its own.
#include <cassert>
#include <string>

#include "show.h"

__global__ void store(int* at, size_t index) { at[index] = 1; }
__global__ void insist(int value) { assert(value == 1); }
__global__ void trap() { __trap(); }
__global__ void store_while_others_wait(int* at) {
  __syncthreads();
  if (threadIdx.x == 40 && blockIdx.x == 3) *at = 1;
  __syncthreads();
}

int main(int, char** argv) {
  const std::string fault = argv[1];
  std::vector<int> host(1);
  int* device = nullptr;
  cudaStream_t stream;
  cudaEvent_t event;
  cudaMalloc(&device, sizeof(int));
  cudaStreamCreate(&stream);
  cudaEventCreate(&event);

  if (fault == "null") store<<<1, 1>>>(nullptr, 0);
  if (fault == "far") store<<<1, 1>>>(device, size_t{1} << 40);
  if (fault == "host") store<<<1, 1>>>(host.data(), 0);
  if (fault == "waiting") store_while_others_wait<<<8, 64>>>(nullptr);
  if (fault == "assert") insist<<<1, 1>>>(2);
  if (fault == "trap") trap<<<1, 1>>>();
  SHOW(cudaGetLastError());
  SHOW(cudaDeviceSynchronize());
  if (fault != "null") return 0;

  int value = 0;
  cudaDeviceProp properties;
  SHOW(cudaPeekAtLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaMemcpy(host.data(), device, sizeof(int), cudaMemcpyDeviceToHost));
  SHOW(cudaMemset(device, 0, sizeof(int)));
  SHOW(cudaStreamQuery(stream));
  SHOW(cudaEventRecord(event));
  SHOW(cudaStreamCreate(&stream));
  SHOW(cudaFree(device));
  SHOW(cudaMalloc(&device, sizeof(int)));
  SHOW(cudaGetLastError());
  LAUNCH(insist<<<1, 1>>>(1));
  SHOW(cudaGetDeviceCount(&value));
  SHOW(cudaGetDevice(&value));
  SHOW(cudaSetDevice(0));
  SHOW(cudaGetDeviceProperties(&properties, 0));
  SHOW(cudaDeviceReset());
  SHOW(cudaMalloc(&device, sizeof(int)));
}
