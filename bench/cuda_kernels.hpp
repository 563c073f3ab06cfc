#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

// All that needs nvcc.
namespace peers {

cudaError_t cub_add(float* sum, const float* a, const float* b, std::size_t count,
                    cudaStream_t stream);

/// The same kernel as the one that peers_cuda.cpp gives Ferry, for cuLaunchKernel.
cudaError_t find_add_kernel(cudaFunction_t* function);

}  // namespace peers
