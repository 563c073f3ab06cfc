// The C forms of asynchronous copies into shared memory.
#pragma once

#include <cuda_awbarrier_primitives.h>

#ifdef __CUDACC__

#define FERRY_SIM_COPY_ASYNC(bytes)                                                               \
  asm volatile("cp.async.ca.shared.global [%0], [%1], " #bytes ", %2;" ::"r"(address), "l"(from), \
               "r"(static_cast<unsigned>(bytes - zeros))                                          \
               : "memory")

/// Copies 4, 8 or 16 bytes. The last `zeros` of them are filled with zeros and not read.
__device__ inline void __pipeline_memcpy_async(void* to, const void* from, size_t bytes,
                                               size_t zeros = 0) {
  assert((bytes == 4 || bytes == 8 || bytes == 16) && zeros <= bytes);
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(to));
  if (bytes == 4) FERRY_SIM_COPY_ASYNC(4);
  if (bytes == 8) FERRY_SIM_COPY_ASYNC(8);
  if (bytes == 16) FERRY_SIM_COPY_ASYNC(16);
}

__device__ inline void __pipeline_commit() { asm volatile("cp.async.commit_group;"); }

/// Waits for all but the latest `groups` groups of copies. As on a GPU, a count above 8 means 8.
template <unsigned Most = 8>
__device__ void __pipeline_wait_prior(size_t groups) {
  if (groups < Most) return __pipeline_wait_prior < Most == 0 ? 0 : Most - 1 > (groups);
  asm volatile("cp.async.wait_group %0;" ::"n"(Most) : "memory");
}

__device__ inline void __pipeline_arrive_on(__mbarrier_t* barrier) {
  asm volatile("cp.async.mbarrier.arrive.b64 [%0];" ::"l"(barrier) : "memory");
}

#endif
