// Memory that is used after it is freed, freed wrongly, or never freed.
#include "cases.h"
#include "device_array.h"

__global__ void fill(int* out, int value) { out[threadIdx.x] = value; }

__global__ void copy_input(int* out, const int* in) {
  out[threadIdx.x] = in[threadIdx.x];  // freed_before_launch: use-after-free
}
CASE(freed_before_launch) {
  DeviceArray<int> out(32);
  int* in = nullptr;
  cudaMalloc(&in, 32 * sizeof(int));
  fill<<<1, 32>>>(in, 4);
  cudaDeviceSynchronize();
  if (!fixed) cudaFree(in);
  copy_input<<<1, 32>>>(out, in);
  const bool right = all_are(out.download(), 4);
  if (fixed) cudaFree(in);
  return right;
}

// An allocator that handed the same address out again would hide this.
__global__ void reset(int* out) {
  out[threadIdx.x] = 0;  // stale_after_realloc: use-after-free
}
CASE(stale_after_realloc) {
  int* stale = nullptr;
  cudaMalloc(&stale, 32 * sizeof(int));
  cudaFree(stale);
  DeviceArray<int> fresh(32, 1);
  reset<<<1, 32>>>(fixed ? fresh.get() : stale);
  return all_are(fresh.download(), 0);
}

CASE(copy_from_freed) {
  int* out = nullptr;
  int got = 0;
  cudaMalloc(&out, sizeof got);
  fill<<<1, 1>>>(out, 4);
  cudaDeviceSynchronize();
  if (!fixed) cudaFree(out);
  cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost);  // copy_from_freed: use-after-free
  if (fixed) cudaFree(out);
  return got == 4;
}

CASE(freed_managed) {
  int* out = nullptr;
  cudaMallocManaged(&out, sizeof(int));
  fill<<<1, 1>>>(out, 4);
  cudaDeviceSynchronize();
  if (!fixed) cudaFree(out);
  const int got = *out;  // freed_managed: use-after-free
  if (fixed) cudaFree(out);
  return got == 4;
}

__global__ void drain(int* out, const int* scratch) {
  *out = *scratch;  // freed_in_stream: use-after-free
}
CASE(freed_in_stream) {
  DeviceArray<int> out(1);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  int* scratch = nullptr;
  cudaMallocAsync(&scratch, sizeof(int), stream);
  fill<<<1, 1, 0, stream>>>(scratch, 4);
  if (!fixed) cudaFreeAsync(scratch, stream);
  drain<<<1, 1, 0, stream>>>(out, scratch);
  if (fixed) cudaFreeAsync(scratch, stream);
  cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
  return out.at(0) == 4;
}

__global__ void use_node(int* out, bool fixed) {
  int* node = new int(4);
  if (!fixed) delete node;
  *out = *node;  // deleted_in_kernel: use-after-free
  if (fixed) delete node;
}
CASE(deleted_in_kernel) {
  DeviceArray<int> out(1);
  use_node<<<1, 1>>>(out, fixed);
  return out.at(0) == 4;
}

CASE(freed_twice) {
  int* buffer = nullptr;
  cudaMalloc(&buffer, 256);
  cudaFree(buffer);
  if (fixed) buffer = nullptr;
  return cudaFree(buffer) == cudaSuccess;  // freed_twice: bad-free
}

CASE(free_interior) {
  int* buffer = nullptr;
  cudaMalloc(&buffer, 64 * sizeof(int));
  int* second_half = buffer + 32;
  void* const pointer = fixed ? buffer : second_half;
  return cudaFree(pointer) == cudaSuccess;  // free_interior: bad-free then leak
}

CASE(free_host_pointer) {
  std::vector<int> host(64);
  int* device = nullptr;
  cudaMalloc(&device, 64 * sizeof(int));
  void* const pointer = fixed ? device : host.data();
  return cudaFree(pointer) == cudaSuccess;  // free_host_pointer: bad-free then leak
}

CASE(pinned_to_free) {
  int* pinned = nullptr;
  cudaMallocHost(&pinned, 256);
  if (fixed) return cudaFreeHost(pinned) == cudaSuccess;
  return cudaFree(pinned) == cudaSuccess;  // pinned_to_free: bad-free then leak
}

CASE(device_to_free_host) {
  int* device = nullptr;
  cudaMalloc(&device, 256);
  if (fixed) return cudaFree(device) == cudaSuccess;
  return cudaFreeHost(device) == cudaSuccess;  // device_to_free_host: bad-free then leak
}

CASE(never_freed) {
  int* out = nullptr;
  int got = 0;
  cudaMalloc(&out, sizeof got);  // never_freed: leak
  fill<<<1, 1>>>(out, 4);
  cudaMemcpy(&got, out, sizeof got, cudaMemcpyDeviceToHost);
  if (fixed) cudaFree(out);
  return got == 4;
}

CASE(lost_in_loop) {
  int* scratch = nullptr;
  for (int step = 0; step < 3; ++step) {
    if (fixed) cudaFree(scratch);
    cudaMallocManaged(&scratch, 32 * sizeof(int));  // lost_in_loop: leak
    fill<<<1, 32>>>(scratch, step);
    cudaDeviceSynchronize();
  }
  return cudaFree(scratch) == cudaSuccess;
}

// cudaFree waits for the kernel.
CASE(freed_while_queued) {
  int* scratch = nullptr;
  cudaMalloc(&scratch, 32 * sizeof(int));
  fill<<<1, 32>>>(scratch, 4);
  cudaFree(scratch);
  return cudaDeviceSynchronize() == cudaSuccess;
}
