#include <cub/device/device_transform.cuh>
#include <cuda/std/functional>

#include "cuda_kernels.hpp"

namespace peers {
namespace {

__global__ void add(const int* a, const int* b, int* sum, int n) {
  if (threadIdx.x < n) sum[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
}

}  // namespace

cudaError_t cub_add(float* sum, const float* a, const float* b, std::size_t count,
                    cudaStream_t stream) {
  return cub::DeviceTransform::Transform(cuda::std::make_tuple(a, b), sum, count,
                                         cuda::std::plus<float>(), stream);
}

cudaError_t find_add_kernel(cudaFunction_t* function) {
  return cudaGetFuncBySymbol(function, reinterpret_cast<const void*>(add));
}

}  // namespace peers
