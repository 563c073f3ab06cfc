#include <thread>

#include "show.h"

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }
__global__ void await(volatile int* flag, int* out) {
  flag[1] = 1;
  while (flag[0] == 0) {
  }
  *out = flag[0];
}
__global__ void say(const char* word) { printf("%s from the device\n", word); }
__global__ void never_awaited() { printf("Nothing waits for this.\n"); }

void CUDART_CB on_done(cudaStream_t, cudaError_t status, void* number) {
  printf("callback: %s, %d\n", cudaGetErrorName(status), *static_cast<int*>(number));
}

int main() {
  cudaStream_t first;
  cudaStream_t second;
  cudaEvent_t start;
  cudaEvent_t stop;
  cudaEvent_t untimed;
  float milliseconds = -1;
  cudaStreamCreate(&first);
  cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  SHOW(cudaEventQuery(start));
  SHOW(cudaEventSynchronize(start));
  SHOW(cudaStreamWaitEvent(first, start));
  SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
  SHOW(cudaEventRecord(nullptr));
  SHOW(cudaEventDestroy(nullptr));
  SHOW(cudaStreamDestroy(nullptr));
  cudaStream_t unused;
  SHOW(cudaStreamCreateWithFlags(&unused, 99));
  SHOW(cudaGetLastError());

  // The default stream waits for blocking streams, they wait for it, and events order the rest.
  Output<int> number(1);
  int* pinned = nullptr;
  cudaHostAlloc(&pinned, 2 * sizeof(int), cudaHostAllocMapped);
  append<<<1, 1, 0, first>>>(number, 1);
  append<<<1, 1>>>(number, 2);
  append<<<1, 1, 0, first>>>(number, 3);
  cudaEventRecord(untimed, first);
  cudaStreamWaitEvent(second, untimed, 0);
  append<<<1, 1, 0, second>>>(number, 4);
  cudaMemcpyAsync(pinned, number, sizeof(int), cudaMemcpyDeviceToHost, second);
  cudaStreamAddCallback(second, on_done, pinned, 0);
  cudaLaunchHostFunc(
      second, [](void* value) { *static_cast<int*>(value) += 1; }, pinned);
  SHOW(cudaStreamSynchronize(second));
  VALUE(*pinned);

  // A kernel and the host wait for each other.
  volatile int* const flag = pinned;
  flag[0] = flag[1] = 0;
  cudaEventRecord(start, first);
  await<<<1, 1, 0, first>>>(flag, number);
  cudaEventRecord(stop, first);
  while (flag[1] == 0) std::this_thread::yield();
  SHOW(cudaStreamQuery(first));
  SHOW(cudaEventQuery(stop));
  SHOW(cudaGetLastError());
  SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
  SHOW(cudaGetLastError());
  SHOW(cudaStreamSynchronize(second));
  flag[0] = 7;
  while (cudaEventQuery(stop) == cudaErrorNotReady) std::this_thread::yield();
  SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
  VALUE(milliseconds > 0);
  SHOW(cudaEventElapsedTime(&milliseconds, start, untimed));
  number.show("awaited");

  // Ordinary memory is done with when an asynchronous copy returns.
  int* scratch = nullptr;
  int ordinary = 5;
  cudaMallocAsync(&scratch, sizeof(int), first);
  cudaMemcpyAsync(scratch, &ordinary, sizeof(int), cudaMemcpyHostToDevice, first);
  ordinary = 0;
  append<<<1, 1, 0, first>>>(scratch, 6);
  cudaMemcpyAsync(&ordinary, scratch, sizeof(int), cudaMemcpyDeviceToHost, first);
  VALUE(ordinary);
  SHOW(cudaFreeAsync(scratch, first));

  // A stream's work outlives it, and each host thread has a stream of its own.
  append<<<1, 1, 0, first>>>(number, 8);
  SHOW(cudaStreamDestroy(first));
  cudaDeviceSynchronize();
  std::thread([&] {
    append<<<1, 1, 0, cudaStreamPerThread>>>(number, 9);
    cudaStreamSynchronize(cudaStreamPerThread);
  }).join();
  number.show("after its stream");

  char* word = nullptr;
  cudaMallocManaged(&word, 8);
  strcpy(word, "hello");
  say<<<1, 1>>>(word);
  cudaDeviceSynchronize();
  printf("hello from the host\n");
  never_awaited<<<1, 1>>>();
}
