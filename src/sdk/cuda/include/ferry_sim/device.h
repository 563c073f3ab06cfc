// Everything that device code can use without an #include.
#pragma once

#include <ferry_sim/keywords.h>

#include <cstddef>

// As under nvcc, the C library's own declarations serve both sides. The compiler supplies those of
// its functions that a GPU has, and refuses a kernel that calls any other.
#pragma clang force_cuda_host_device begin
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#pragma clang force_cuda_host_device end

// Include these first, so that they stay host-only. <math.h> would include them under the pragma
// below.
#include <limits>
#include <new>
#include <type_traits>
#include <utility>
#if __has_include(<bits/stl_algobase.h>)
#include <bits/stl_algobase.h>
#endif

#pragma clang force_cuda_host_device begin
#include <math.h>
#pragma clang force_cuda_host_device end

#if defined(__CUDA__) && __cpp_aligned_new
// The kernels' heap aligns a block for any type of its size.
__device__ inline void* operator new(size_t bytes, std::align_val_t) { return malloc(bytes); }
__device__ inline void* operator new[](size_t bytes, std::align_val_t) { return malloc(bytes); }
__device__ inline void operator delete(void* block, std::align_val_t) noexcept { free(block); }
__device__ inline void operator delete[](void* block, std::align_val_t) noexcept { free(block); }
__device__ inline void operator delete(void* block, size_t, std::align_val_t) noexcept {
  free(block);
}
__device__ inline void operator delete[](void* block, size_t, std::align_val_t) noexcept {
  free(block);
}
#endif

#include <ferry_sim/atomics.h>
#include <ferry_sim/integers.h>
#include <ferry_sim/launch.h>
#include <ferry_sim/memory.h>
#include <ferry_sim/packed.h>
#include <ferry_sim/reals.h>
#include <ferry_sim/rounding.h>
#include <ferry_sim/surfaces.h>
#include <ferry_sim/textures.h>
#include <ferry_sim/threads.h>
