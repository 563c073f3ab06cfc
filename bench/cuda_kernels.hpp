#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <stdexcept>
#include <string>

// All that needs nvcc.
namespace peers {

/// All three of NVIDIA's interfaces return 0 for success.
template <class Status>
void check(Status status, const char* call) {
  if (status != 0)
    throw std::runtime_error(std::string(call) + " returned " + std::to_string(status));
}

cudaError_t cub_add(float* sum, const float* a, const float* b, std::size_t count,
                    cudaStream_t stream);

/// The same kernel as the one that peers_cuda.cpp gives Ferry, for cuLaunchKernel.
cudaError_t find_add_kernel(cudaFunction_t* function);

}  // namespace peers
