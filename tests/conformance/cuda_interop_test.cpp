// Ferry in a program that uses the CUDA runtime and the driver itself.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <array>
#include <thread>

#include "support/devices.hpp"

namespace {

using testing::ElementsAre;

// Loaded by hand, so that the tests start on a machine with no driver.
#define DRIVER(function) \
  reinterpret_cast<decltype(&(function))>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), #function))

class WithRuntime : public test::WithKernels {
 protected:
  void SetUp() override {
    if (info.backend != "cuda") GTEST_SKIP() << "this is another backend's feature";
  }

  int ordinal() const { return std::stoi(info.id.substr(info.id.find(':') + 1)); }

  static CUcontext current() {
    CUcontext context = nullptr;
    EXPECT_EQ(DRIVER(cuCtxGetCurrent)(&context), CUDA_SUCCESS);
    return context;
  }

  void use_everything() const {
    auto buffer = device.upload(std::array{1, 2});
    auto pinned = device.allocate_pinned<int>(2);
    const ferry::Queue queue = device.create_queue();
    compile("__global__ void k(int* x) { x[0] = 5; }").launch(queue, ferry::Grid::of(1, 1), buffer);
    ferry::add(queue, buffer, buffer, buffer);
    buffer.download_async(queue, pinned);
    queue.record().wait();
    EXPECT_THAT(pinned, ElementsAre(10, 4));
    EXPECT_FAILS(device.allocate<char>(info.memory_bytes), out_of_memory,
                 "CUDA_ERROR_OUT_OF_MEMORY");
  }
};
ON_EVERY_DEVICE(CudaInterop, WithRuntime);

TEST_P(CudaInterop, LeavesTheCurrentContextAsItWas) {
  std::jthread([&] {
    use_everything();
    EXPECT_EQ(current(), nullptr);

    CUcontext own = nullptr;
    using Create = CUresult (*)(CUcontext*, unsigned, CUdevice);
    const auto create =
        reinterpret_cast<Create>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxCreate_v2"));
    ASSERT_EQ(create(&own, 0, ordinal()), CUDA_SUCCESS);
    use_everything();
    EXPECT_EQ(current(), own);

    CUdeviceptr foreign = 0;
    CUstream stream = nullptr;
    ASSERT_EQ(DRIVER(cuMemAlloc_v2)(&foreign, 4), CUDA_SUCCESS);
    ASSERT_EQ(DRIVER(cuStreamCreate)(&stream, 0), CUDA_SUCCESS);
    EXPECT_REFUSED(ferry::cuda::borrow(device, std::bit_cast<int*>(foreign), 1), "primary context");
    EXPECT_REFUSED(ferry::cuda::borrow_stream(device, stream), "primary context");
    EXPECT_EQ(DRIVER(cuCtxDestroy_v2)(own), CUDA_SUCCESS);
  }).join();
}

TEST_P(CudaInterop, HandsOutItsPointersAndStreams) {
  ASSERT_EQ(cudaSetDevice(ordinal()), cudaSuccess);
  auto buffer = device.upload(std::array{1, 2, 3});
  cudaStream_t stream = ferry::cuda::stream(device.default_queue());
  ASSERT_EQ(cudaMemsetAsync(ferry::cuda::pointer(buffer.view(1, 1)), 0, 4, stream), cudaSuccess);
  EXPECT_THAT(buffer.download(), ElementsAre(1, 0, 3));
}

TEST_P(CudaInterop, BorrowsPointersAndStreams) {
  ASSERT_EQ(cudaSetDevice(ordinal()), cudaSuccess);
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  std::array<void*, 3> memories{};
  ASSERT_EQ(cudaMalloc(memories.data(), 16), cudaSuccess);
  ASSERT_EQ(cudaMallocAsync(&memories[1], 16, stream), cudaSuccess);
  ASSERT_EQ(cudaMallocManaged(&memories[2], 16), cudaSuccess);

  for (void* memory : memories) {
    auto* const ints = static_cast<int*>(memory);
    std::array values{1, 2, 3, 4};
    ASSERT_EQ(cudaMemcpyAsync(ints, values.data(), 16, cudaMemcpyDefault, stream), cudaSuccess);
    const ferry::View<int> tail = ferry::cuda::borrow(device, ints + 1, 3);
    EXPECT_EQ(ferry::cuda::pointer(tail), ints + 1);
    ferry::add(ferry::cuda::borrow_stream(device, stream), tail, tail, tail);
    ASSERT_EQ(cudaMemcpyAsync(values.data(), ints, 16, cudaMemcpyDefault, stream), cudaSuccess);
    ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
    EXPECT_THAT(values, ElementsAre(1, 4, 6, 8));
    EXPECT_REFUSED(ferry::copy(tail, ferry::cuda::borrow(device, ints, 3)), "overlap");
  }
  EXPECT_REFUSED(ferry::cuda::borrow(device, static_cast<int*>(memories[0]) + 1, 4),
                 "ends after 3");
  for (void* memory : memories) EXPECT_EQ(cudaFree(memory), cudaSuccess);
  {
    const ferry::Queue outlives_its_stream = ferry::cuda::borrow_stream(device, stream);
    EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
    device.wait();
  }

  auto buffer = device.upload(std::array{1});
  buffer.fill(ferry::cuda::borrow_stream(device, nullptr), 2);
  EXPECT_THAT(buffer.download(), ElementsAre(2));
  EXPECT_REFUSED(ferry::cuda::borrow_stream(device, cudaStreamPerThread), "on each thread");
  int on_host = 0;
  EXPECT_REFUSED(ferry::cuda::borrow(device, &on_host, 1), "not in memory that CUDA has allocated");
}

}  // namespace
