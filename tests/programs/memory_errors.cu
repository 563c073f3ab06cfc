#include "show.h"

__device__ int table[4];
__constant__ float factor;
int on_host[4];

int main() {
  char host[64] = {};
  char other[64] = {};
  char* device = nullptr;
  char* second = nullptr;
  char* pinned = nullptr;
  char* managed = nullptr;
  void* pointer = host;

  SHOW(cudaMalloc(&pointer, 0));
  VALUE(pointer == nullptr);
  SHOW(cudaMalloc((void**)nullptr, 4));
  pointer = host;
  SHOW(cudaMalloc(&pointer, size_t{1} << 50));
  VALUE(pointer == nullptr);
  SHOW(cudaMalloc(&pointer, ~size_t{0}));
  SHOW(cudaPeekAtLastError());
  SHOW(cudaMalloc(&device, 64));
  SHOW(cudaGetLastError());
  SHOW(cudaGetLastError());
  VALUE(size_t(device) % 256);
  SHOW(cudaMalloc(&second, 64));
  SHOW(cudaMallocHost(&pinned, 64));
  SHOW(cudaMallocHost(&pointer, 0));
  SHOW(cudaHostAlloc(&pointer, 4, 0x100));
  SHOW(cudaMallocManaged(&managed, 64));
  SHOW(cudaMallocManaged(&pointer, 0));
  SHOW(cudaMallocManaged(&pointer, 4, 0));

  const char* const names[] = {"host", "device", "pinned", "managed"};
  char* const places[] = {host, device, pinned, managed};
  for (int kind = cudaMemcpyHostToHost; kind <= cudaMemcpyDefault; ++kind) {
    for (int from = 0; from < 4; ++from) {
      printf("kind %d from %-8s", kind, names[from]);
      for (char* to : places)
        printf(" %d", cudaMemcpy(to + 32, places[from], 8, cudaMemcpyKind(kind)));
      printf("\n");
    }
  }
  SHOW(cudaMemcpy(device, host, 8, cudaMemcpyKind(7)));
  SHOW(cudaMemcpy(device, nullptr, 8, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, host, 8, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, device, 8, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device + 1, host, 64, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device + 1, 64, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(second, pinned + 1, 64, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(managed + 1, host, 64, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(host, device + 64, 1, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyAsync(device + 1, host, 64, cudaMemcpyHostToDevice));
  SHOW(cudaMemset(device, 0, 65));
  SHOW(cudaMemset(host, 0, 8));
  SHOW(cudaMemset(pinned, 0, 8));
  SHOW(cudaMemset(managed, 0, 8));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemset(nullptr, 0, 1));
  SHOW(cudaMemcpy2D(device, 4, host, 8, 8, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 32, host, 8, 8, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 28, host, 8, 8, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemset2D(device, 4, 0, 8, 2));

  SHOW(cudaMemcpyToSymbol(table, host, 16));
  SHOW(cudaMemcpyToSymbol(table, host, 17));
  SHOW(cudaMemcpyToSymbol(table, host, 8, 12));
  SHOW(cudaMemcpyToSymbol(table, host, 8, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyFromSymbol(host, table, 8, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToSymbol(table, device, 8, 0, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpyToSymbol(on_host, host, 8));
  SHOW(cudaMemcpyToSymbol("factor", host, 4));
  SHOW(cudaMemcpyToSymbol(&factor, host, 4));
  SHOW(cudaMemcpyToSymbol(device, host, 4));
  SHOW(cudaGetSymbolAddress(&pointer, on_host));
  SHOW(cudaMemcpy(&factor, host, 4, cudaMemcpyHostToDevice));

  SHOW(cudaHostGetDevicePointer(&pointer, host, 0));
  SHOW(cudaHostGetDevicePointer(&pointer, pinned + 1, 0));
  VALUE(pointer == pinned + 1);
  SHOW(cudaHostUnregister(other));
  SHOW(cudaHostRegister(other, 64, 0));
  SHOW(cudaHostRegister(other, 64, 0));
  SHOW(cudaFreeHost(other));
  SHOW(cudaHostUnregister(other));
  SHOW(cudaHostRegister(nullptr, 64, 0));
  for (char* place : places) {
    cudaPointerAttributes attributes;
    cudaPointerGetAttributes(&attributes, place + 1);
    printf("type %d, device %d, %d %d\n", attributes.type, attributes.device,
           attributes.devicePointer == place + 1, attributes.hostPointer == place + 1);
  }

  SHOW(cudaFree(nullptr));
  SHOW(cudaFree(host));
  SHOW(cudaFree(device + 1));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(device));
  SHOW(cudaFreeHost(host));
  SHOW(cudaFreeHost(managed));
  SHOW(cudaFreeHost(nullptr));
  SHOW(cudaFreeHost(pinned));
  SHOW(cudaFree(device));
  SHOW(cudaFree(device));
  SHOW(cudaMemcpy(device, host, 8, cudaMemcpyHostToDevice));
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaDeviceReset());
  SHOW(cudaGetLastError());
  SHOW(cudaFree(second));
}
