// A reset, a fork, the default streams of threads, and output that nothing waits for.
// nvcc flags: --default-stream per-thread
#include <sys/wait.h>
#include <unistd.h>

#include "show.h"

__device__ int counter = 5;

__global__ void count() { ++counter; }
__global__ void wait_for(volatile int* flag) {
  while (*flag == 0) {
  }
}
__global__ void raise_flag(volatile int* flag) { *flag = 1; }
__global__ void use_heap(void** block) { *block = malloc(8); }
__global__ void say(int what) { printf("the kernel says %d\n", what); }

void show_counter() {
  int value = 0;
  cudaMemcpyFromSymbol(&value, counter, sizeof value);
  VALUE(value);
}

/// The legacy stream would wait for the other, which waits for it.
void use_null_stream_beside_another() {
  int* flag = nullptr;
  cudaStream_t other;
  cudaFuncAttributes loaded;
  cudaFuncGetAttributes(&loaded, raise_flag);
  cudaMallocManaged(&flag, sizeof *flag);
  *flag = 0;
  cudaStreamCreate(&other);
  wait_for<<<1, 1, 0, other>>>(flag);
  raise_flag<<<1, 1>>>(flag);
  SHOW(cudaDeviceSynchronize());
  cudaFree(flag);
}

void refuse_bad_arguments() {
  cudaEvent_t event;
  void** block = nullptr;
  cudaMallocManaged(&block, 4096);
  SHOW(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
  cudaFuncAttributes attributes;
  SHOW(cudaFuncGetAttributes(&attributes, show_counter));
  SHOW(cudaMemcpy2D(block, 4, block + 8, 8, 8, 1, cudaMemcpyDefault));
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, size_t{1} << 30));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
  use_heap<<<1, 1>>>(block);
  cudaDeviceSynchronize();
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20));
  SHOW(cudaStreamAttachMemAsync(cudaStreamLegacy, block, 0, cudaMemAttachSingle));
  SHOW(cudaStreamAttachMemAsync(0, block, 100, cudaMemAttachGlobal));
  SHOW(cudaFreeAsync(block, 0));
  cudaError_t in_callback = cudaSuccess;
  cudaLaunchHostFunc(
      0, [](void* result) { *static_cast<cudaError_t*>(result) = cudaMemset(nullptr, 0, 0); },
      &in_callback);
  cudaDeviceSynchronize();
  SHOW(in_callback);
  SHOW(cudaError_t(201));
}

int main() {
  count<<<1, 1>>>();
  show_counter();
  use_null_stream_beside_another();
  refuse_bad_arguments();
  cudaFuncSetAttribute(count, cudaFuncAttributeMaxDynamicSharedMemorySize, 100);
  SHOW(cudaDeviceReset());
  count<<<1, 1, 200>>>();
  SHOW(cudaGetLastError());
  count<<<1, 1>>>();
  show_counter();
  size_t heap_bytes = 0;
  cudaDeviceGetLimit(&heap_bytes, cudaLimitMallocHeapSize);
  VALUE(heap_bytes);

  fflush(stdout);
  if (fork() == 0) {
    SHOW(cudaDeviceSynchronize());
    fflush(stdout);
    _exit(0);
  }
  wait(nullptr);

  say<<<1, 1>>>(1);
  cudaDeviceSynchronize();
  say<<<1, 1>>>(2);
}
