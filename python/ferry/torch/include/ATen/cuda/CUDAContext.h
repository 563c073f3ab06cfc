// Stands in for PyTorch's header of this name, which needs its CUDA libraries.
#pragma once

#include <ATen/Context.h>
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <ferry_torch/cuda.h>

#define TORCH_CUDABLAS_CHECK(call) ::at::cuda::require_blas_success(call)

namespace at::cuda {

inline void require_blas_success(cublasStatus_t status) {
  TORCH_CHECK(status == CUBLAS_STATUS_SUCCESS, "CUDA error: ", cublasGetStatusName(status));
}

inline bool is_available() { return true; }
inline std::int64_t getNumGPUs() { return 1; }
inline c10::Allocator* getCUDADeviceAllocator() { return CUDACachingAllocator::get(); }

inline cudaDeviceProp* getDeviceProperties(c10::DeviceIndex index) {
  static cudaDeviceProp properties;
  AT_CUDA_CHECK(cudaGetDeviceProperties(&properties, index < 0 ? 0 : index));
  return &properties;
}
inline cudaDeviceProp* getCurrentDeviceProperties() { return getDeviceProperties(0); }
inline int warp_size() { return getCurrentDeviceProperties()->warpSize; }

inline cublasHandle_t getCurrentCUDABlasHandle() {
  thread_local cublasHandle_t handle = nullptr;
  if (!handle) TORCH_CUDABLAS_CHECK(cublasCreate(&handle));
  return handle;
}
inline cublasLtHandle_t getCurrentCUDABlasLtHandle() {
  thread_local cublasLtHandle_t handle = nullptr;
  if (!handle) TORCH_CUDABLAS_CHECK(cublasLtCreate(&handle));
  return handle;
}

}  // namespace at::cuda
