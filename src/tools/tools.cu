// Compiles as CUDA C++ and as OpenCL C. The command builds these as a user would build a kernel.
#include <ferry/kernel.h>

FERRY_KERNEL void scalar_add(FERRY_GLOBAL const int* a, int b, FERRY_GLOBAL int* sum) {
  *sum = *a + b;
}

// The least that a kernel can do and still prove that it ran.
FERRY_KERNEL void count_launch(FERRY_GLOBAL ferry_u64* launches) { ++*launches; }
