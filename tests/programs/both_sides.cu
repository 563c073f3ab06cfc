// nvcc compiles a file once for each side, and only the device's has __CUDA_ARCH__.
#ifndef __CUDA_ARCH__
#include <iostream>
#endif

#include "show.h"

#ifdef __CUDA_ARCH__
#define SIDE 1
#define EITHER __host__ __device__
constexpr int device_only = 30;
#else
#define SIDE 2
#define EITHER
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
#error This is for older devices.
#endif

#if __CUDA_ARCH__ >= 700
__device__ int modern() { return device_only; }
#elif defined(__CUDA_ARCH__)
__device__ int modern() { return -1; }
#endif

__host__ __device__ int side() { return SIDE; }

EITHER int side_by_macro() { return SIDE; }

struct Greeter {
  __host__ __device__ int later() const;
  __host__ __device__ constexpr static int same() { return 4; }
  __host__ __device__ int operator()() const {
#ifdef __CUDA_ARCH__
    return 10 + threadIdx.x;
#else
    return int(std::vector<int>(20).size());
#endif
  }
};

int Greeter::later() const { return 100 * SIDE; }

__global__ void report(int* out) {
  out[0] = side() + 10 * side_by_macro() + Greeter().later();
  out[1] = Greeter()();
#if __CUDA_ARCH__ >= 200
  out[2] = modern() + Greeter::same();
#endif
}

int main() {
  Output<int> out(3);
  report<<<1, 1>>>(out);
  out.show("device");
#ifndef __CUDA_ARCH__
  printf("host: %d %d %d, line %d\n", side() + 10 * side_by_macro() + Greeter().later(),
         Greeter()(), SIDE, __LINE__);
#endif
}
