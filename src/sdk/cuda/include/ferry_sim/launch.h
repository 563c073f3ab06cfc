// The functions that clang calls for a <<< >>> launch in device code.
#pragma once

#include <ferry_sim/api.h>
#include <ferry_sim/intrinsics.h>

extern "C" {

/// A launch from a kernel packs its arguments into this buffer, and then calls cudaLaunchDevice.
__device__ __forceinline__ void* cudaGetParameterBuffer(size_t /*alignment*/, size_t bytes) {
  return ferry_argument_buffer(bytes);
}

__device__ inline cudaError_t cudaLaunchDevice(void* kernel, void* arguments, dim3 grid, dim3 block,
                                               size_t shared_bytes = 0, FERRY_SIM_IN_STREAM) {
  const unsigned sizes[] = {grid.x, grid.y, grid.z, block.x, block.y, block.z};
  return ferry_launch(kernel, arguments, sizes, shared_bytes, stream)
             ? cudaSuccess
             : cudaErrorInvalidConfiguration;
}
}

// These do nothing, since here a kernel starts only after the previous one in its stream has ended.
__device__ inline void cudaGridDependencySynchronize() {}
__device__ inline void cudaTriggerProgrammaticLaunchCompletion() {}
