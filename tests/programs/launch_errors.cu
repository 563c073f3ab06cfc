#include "show.h"

__global__ void idle() {}
__global__ void __launch_bounds__(64) narrow() {}
__global__ void tiled(int* out) {
  __shared__ int tile[1024];
  tile[threadIdx.x] = 1;
  __syncthreads();
  if (out) *out = tile[1];
}

int main() {
  LAUNCH(idle<<<1, 1024>>>());
  LAUNCH(idle<<<1, 1025>>>());
  LAUNCH(idle<<<1, dim3(32, 33)>>>());
  LAUNCH(idle<<<1, dim3(1, 1, 65)>>>());
  LAUNCH(idle<<<1, dim3(65536, 65536)>>>());
  LAUNCH(idle<<<0, 1>>>());
  LAUNCH(idle<<<1, 0>>>());
  LAUNCH(idle<<<dim3(1, 65536), 1>>>());
  LAUNCH(idle<<<1U << 31, 1>>>());
  LAUNCH(narrow<<<1, 65>>>());
  LAUNCH(idle<<<1, 1, 48 << 10>>>());
  LAUNCH(idle<<<1, 1, (48 << 10) + 1>>>());
  LAUNCH(tiled<<<1, 2, 44 << 10>>>(nullptr));
  LAUNCH(tiled<<<1, 2, 45 << 10>>>(nullptr));
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 224 << 10));
  SHOW(cudaGetLastError());
  SHOW(cudaFuncSetAttribute(tiled, cudaFuncAttributeMaxDynamicSharedMemorySize, 223 << 10));
  LAUNCH(tiled<<<1, 2, 223 << 10>>>(nullptr));
  SHOW(cudaLaunchKernel((void*)nullptr, 1, 1, nullptr, 0, nullptr));
  SHOW(cudaLaunchKernel((void*)idle, 1, 2000, nullptr, 0, nullptr));
  SHOW(cudaLaunchCooperativeKernel((void*)idle, 100000, 1024, nullptr));
  idle<<<1, 2000>>>();
  SHOW(cudaDeviceSynchronize());
  LAUNCH(idle<<<1, 1>>>());

  cudaFuncAttributes attributes;
  SHOW(cudaFuncGetAttributes(&attributes, tiled));
  VALUE(attributes.sharedSizeBytes);
  VALUE(attributes.maxDynamicSharedSizeBytes);
  SHOW(cudaFuncGetAttributes(&attributes, narrow));
  VALUE(attributes.maxThreadsPerBlock);
  VALUE(attributes.maxDynamicSharedSizeBytes);
  for (const int threads : {0, 1, 65, 256, 1024, 1025}) {
    for (const size_t bytes : {0U, 20000U, 100000U}) {
      int blocks = -1;
      const int error =
          cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, threads, bytes);
      printf("%d threads, %zu bytes: error %d, %d blocks\n", threads, bytes, error, blocks);
    }
  }
  int grid = 0;
  int block = 0;
  SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, idle));
  VALUE(block);
  SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, narrow));
  VALUE(block);

  cudaDeviceProp properties;
  int value = 0;
  SHOW(cudaSetDevice(99));
  SHOW(cudaSetDevice(-1));
  SHOW(cudaGetDeviceProperties(&properties, 99));
  SHOW(cudaGetDeviceProperties(nullptr, 0));
  SHOW(cudaGetDeviceCount(nullptr));
  SHOW(cudaDeviceGetAttribute(&value, cudaDeviceAttr(9999), 0));
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
  SHOW(cudaDeviceCanAccessPeer(&value, 0, 0));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceDisablePeerAccess(0));
  SHOW(cudaSetDeviceFlags(cudaDeviceMapHost));
  SHOW(cudaGetDeviceProperties(&properties, 0));
  VALUE(properties.maxThreadsPerBlock);
  VALUE(properties.sharedMemPerBlock);
  VALUE(properties.sharedMemPerBlockOptin);
  VALUE(properties.maxGridSize[1]);
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrMaxSharedMemoryPerMultiprocessor, 0));
  VALUE(value);
  for (const cudaLimit limit : {cudaLimitStackSize, cudaLimitMallocHeapSize}) {
    size_t bytes = 0;
    cudaDeviceGetLimit(&bytes, limit);
    VALUE(bytes);
  }
  for (const int code : {0, 1, 2, 9, 13, 21, 101, 400, 600, 700, 710, 719, 720, 12345}) {
    printf("%d %s: %s\n", code, cudaGetErrorName(cudaError_t(code)),
           cudaGetErrorString(cudaError_t(code)));
  }
}
