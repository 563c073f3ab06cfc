// Ferry beside CUB, cuBLAS and the bare driver, on one stream and the same buffers.
#include <cublas_v2.h>
#include <cuda.h>

#include <array>

#include "cuda_kernels.hpp"
#include "harness.hpp"

namespace peers {
namespace {

using ferry::cuda::pointer;

void race_add(const ferry::Device& device, std::size_t mebibytes) {
  const std::size_t count = (mebibytes << 20) / sizeof(float);
  const Floats host_a = random_floats(count);
  const Floats host_b = random_floats(count);
  Floats want(count);
  for (std::size_t i = 0; i < count; ++i) want[i] = host_a[i] + host_b[i];

  const Rotation rotation(device, count);
  const auto a = rotation.inputs(host_a);
  const auto b = rotation.inputs(host_b);
  const ferry::Queue queue = device.default_queue();
  cudaStream_t stream = ferry::cuda::stream(queue);
  hold_contest("add f32 " + std::to_string(mebibytes) + " MiB", queue, 8 * rotation.sets(),
               3 * sizeof(float) * count,
               {rotation.contender("Ferry", want,
                                   [&](std::size_t i, auto& sum) { ferry::add(sum, a[i], b[i]); }),
                rotation.contender("CUB", want, [&](std::size_t i, auto& sum) {
                  check(cub_add(pointer(sum), pointer(a[i]), pointer(b[i]), count, stream), "CUB");
                })});
}

void race_transpose(const ferry::Device& device, cublasHandle_t cublas, int rows, int cols) {
  const Floats matrix = random_floats(ferry::Size(rows) * ferry::Size(cols));
  const Floats turned = transposed(matrix, ferry::Size(rows), ferry::Size(cols));
  const Rotation rotation(device, matrix.size());
  const auto in = rotation.inputs(matrix);
  const ferry::Queue queue = device.default_queue();
  cudaStream_t stream = ferry::cuda::stream(queue);
  check(cublasSetStream(cublas, stream), "cublasSetStream");

  const auto with_ferry = [&](std::size_t i, auto& out) {
    ferry::transpose(out, in[i], rows, cols);
  };
  const auto with_memcpy = [&](std::size_t i, auto& out) {
    check(cudaMemcpyAsync(pointer(out), pointer(in[i]), out.size_bytes(), cudaMemcpyDeviceToDevice,
                          stream),
          "cudaMemcpyAsync");
  };
  const auto with_geam = [&](std::size_t i, auto& out) {
    const float one = 1;
    const float zero = 0;
    check(cublasSgeam(cublas, CUBLAS_OP_T, CUBLAS_OP_N, rows, cols, &one, pointer(in[i]), cols,
                      &zero, pointer(out), rows, pointer(out), rows),
          "cublasSgeam");
  };
  hold_contest("transpose f32 " + std::to_string(rows) + " x " + std::to_string(cols), queue,
               8 * rotation.sets(), 2 * sizeof(float) * matrix.size(),
               {rotation.contender("Ferry", turned, with_ferry),
                rotation.contender("device copy", matrix, with_memcpy),
                rotation.contender("cuBLAS geam", turned, with_geam)});
}

void launch_add(cudaFunction_t function, cudaStream_t stream, void* total, const int* step) {
  int n = 1;
  std::array<void*, 4> arguments{&total, &step, &total, &n};
  check(cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, stream, arguments.data(), nullptr),
        "cuLaunchKernel");
}

/// By the host's clock, with a wait after every `batch` launches. Each launch adds 1 to a total.
void race_launch(const ferry::Device& device, std::size_t batch) {
  constexpr std::size_t runs = 2000;
  const ferry::Kernel kernel = device
                                   .compile(R"(
    __global__ void add(const int* a, const int* b, int* sum, int n) {
      if (threadIdx.x < n) sum[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
    })")
                                   .kernel("add");
  cudaFunction_t function = nullptr;
  CUcontext context = nullptr;
  check(find_add_kernel(&function), "cudaGetFuncBySymbol");
  check(cuCtxGetCurrent(&context), "cuCtxGetCurrent");
  const ferry::Queue queue = device.default_queue();
  cudaStream_t stream = ferry::cuda::stream(queue);
  const ferry::Buffer<int> one = device.upload(std::array{1});

  const auto contender = [&](const char* name, CUcontext current, auto launch,
                             auto wait) -> Contender {
    const auto total = std::make_shared<ferry::Buffer<int>>(device.upload(std::array{0}));
    const auto launches = std::make_shared<int>(0);
    const auto run = [=, address = pointer(*total)](std::size_t turn) {
      if (turn == 0 || turn == runs - 1) check(cuCtxSetCurrent(current), "cuCtxSetCurrent");
      launch(*total, address);
      ++*launches;
      if ((turn + 1) % batch == 0) wait();
    };
    return {name, run, [=] { return ferry::compare(total->download(), std::array{*launches}); }};
  };
  const auto with_ferry = [&](ferry::Buffer<int>& total, void*) {
    kernel.launch(ferry::Grid::of(1, 32), total, one, total, std::size_t{1});
  };
  const auto with_driver = [&, step = pointer(one)](ferry::Buffer<int>&, void* total) {
    launch_add(function, stream, total, step);
  };
  const auto ferry_wait = [&] { queue.wait(); };
  const auto driver_wait = [&] { check(cuStreamSynchronize(stream), "cuStreamSynchronize"); };

  // With no context current, Ferry pushes and pops one for each call: its slower case comes first.
  hold_contest("launch, waiting after every " + std::to_string(batch), host_clock(), runs, 0,
               {contender("Ferry", nullptr, with_ferry, ferry_wait),
                contender("cuLaunchKernel", context, with_driver, driver_wait),
                contender("Ferry, in context", context, with_ferry, ferry_wait)});
}

/// What a repeated permute adds to a bare launch, by the host's clock. The array is the smallest
/// that gets a kernel of its own, and a sample has too few runs to fill the driver's queue.
void race_permute_call(const ferry::Device& device) {
  constexpr std::size_t rows = 256;
  constexpr std::size_t cols = 512;
  const Floats matrix = random_floats(rows * cols);
  const Floats turned = transposed(matrix, rows, cols);
  const ferry::Buffer<float> in = device.upload(matrix);
  const ferry::Permutation<float> planned(device, {rows, cols}, {1, 0});
  const auto contender = [&](const char* name, auto permute) -> Contender {
    const auto out =
        std::make_shared<ferry::Buffer<float>>(device.upload(Floats(matrix.size(), -1)));
    return {
        name, [=](std::size_t) { permute(*out); },
        [&, out] { return ferry::compare(out->download(), turned, ferry::Tolerance::exact()); }};
  };

  cudaFunction_t function = nullptr;
  check(find_add_kernel(&function), "cudaGetFuncBySymbol");
  const ferry::Buffer<int> one = device.upload(std::array{1});
  ferry::Buffer<int> total = device.upload(std::array{0});
  int launches = 0;
  const auto bare = [&, sum = pointer(total), step = pointer(one),
                     stream = ferry::cuda::stream(device.default_queue())](std::size_t) {
    launch_add(function, stream, sum, step);
    ++launches;
  };
  hold_contest("a repeated permute of 256 x 512 floats", host_clock(), 200, 0,
               {contender("Ferry",
                          [&](auto& out) {
                            ferry::permute(out, in, {rows, cols}, {1, 0});
                          }),
                {"cuLaunchKernel", bare,
                 [&] { return ferry::compare(total.download(), std::array{launches}); }},
                contender("a Permutation", [&](auto& out) { planned(out, in); })});
}

}  // namespace
}  // namespace peers

int main() {
  return peers::run("cuda:0", [](const ferry::Device& device) {
    cublasHandle_t cublas = nullptr;
    peers::check(cublasCreate(&cublas), "cublasCreate");
    peers::race_add(device, 16);
    peers::race_add(device, 1024);
    peers::race_transpose(device, cublas, 2048, 2048);
    peers::race_transpose(device, cublas, 8192, 8192);
    peers::race_transpose(device, cublas, 8191, 8193);
    peers::race_transpose(device, cublas, 10000, 10000);
    peers::race_permute_call(device);
    peers::race_launch(device, 500);
    peers::race_launch(device, 1);
    peers::check(cublasDestroy(cublas), "cublasDestroy");
  });
}
