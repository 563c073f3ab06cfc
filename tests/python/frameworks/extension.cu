// An extension as people write them. A FAULT marks each line that a test expects to be named.
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/extension.h>

#include <ATen/cuda/Atomic.cuh>

template <class T>
__global__ void scale_kernel(T* out, const T* x, float factor, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = x[i] * factor;  // FAULT: scale
}

/// `extra` is added to the count of elements.
torch::Tensor scale(const torch::Tensor& x, float factor, int extra) {
  TORCH_CHECK(x.is_cuda(), "x has to be on the GPU");
  const at::cuda::OptionalCUDAGuard guard(device_of(x));
  torch::Tensor out = torch::empty_like(x);
  const int n = static_cast<int>(x.numel()) + extra;
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "scale", [&] {
    scale_kernel<<<(n + 63) / 64, 64, 0, at::cuda::getCurrentCUDAStream()>>>(
        out.data_ptr<scalar_t>(), x.data_ptr<scalar_t>(), factor, n);
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  });
  return out;
}

__global__ void column_sums_kernel(float* sums, torch::PackedTensorAccessor32<float, 2> x) {
  gpuAtomicAdd(&sums[threadIdx.x], x[blockIdx.x][threadIdx.x]);
}

torch::Tensor column_sums(const torch::Tensor& x) {
  torch::Tensor sums = torch::zeros({x.size(1)}, x.options());
  column_sums_kernel<<<x.size(0), x.size(1)>>>(sums.data_ptr<float>(),
                                               x.packed_accessor32<float, 2>());
  return sums;
}

__global__ void keep_positive_kernel(float* kept, int* count, const float* x) {
  if (x[threadIdx.x] > 0) kept[atomicAdd(count, 1)] = x[threadIdx.x];
}

std::vector<torch::Tensor> keep_positive(const torch::Tensor& x) {
  torch::Tensor kept = torch::empty_like(x);
  torch::Tensor count = torch::zeros({}, x.options().dtype(torch::kInt));
  keep_positive_kernel<<<1, x.numel()>>>(kept.data_ptr<float>(), count.data_ptr<int>(),
                                         x.data_ptr<float>());
  return {kept, count};
}

float first_on_host(const torch::Tensor& x) {
  return x.data_ptr<float>()[0];  // FAULT: host
}

__global__ void misbehaves_kernel(int how) {
  if (how == 0) __trap();
  for (volatile int spin = 1; spin != 0;) {
  }
}

void misbehaves(int how) {
  if (how == 2) cudaIpcGetMemHandle(nullptr, nullptr);
  misbehaves_kernel<<<1, 1>>>(how);
  AT_CUDA_CHECK(cudaDeviceSynchronize());
}

torch::Tensor scale_operator(const torch::Tensor& x, std::int64_t extra) {
  return scale(x, 2, static_cast<int>(extra));
}

TORCH_LIBRARY(ferry_test, library) {
  library.def("twice(Tensor x, int extra) -> Tensor");
  library.impl("twice", torch::kCUDA, scale_operator);
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  module.def("scale", scale);
  module.def("column_sums", column_sums);
  module.def("keep_positive", keep_positive);
  module.def("first_on_host", first_on_host);
  module.def("misbehaves", misbehaves);
}
