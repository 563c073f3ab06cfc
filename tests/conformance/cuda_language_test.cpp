#include <array>

#include "support/devices.hpp"

namespace {

using ferry::Grid;

ON_EVERY_DEVICE(CudaLanguage, test::InLanguage<ferry::Language::cuda>);

TEST_P(CudaLanguage, FindsKernelsByTheirCppNames) {
  const ferry::Program program = device.compile(R"(
      template <class T, int N> __global__ void times(T* out, T x) { *out = x * N; }
      namespace outer::inner { __global__ void nested(int* out) { *out = 1; } }
      namespace { __global__ void hidden(int* out) { *out = 2; } }
      extern "C" __global__ void f(int* out, bool flag) { *out = flag ? 3 : 0; }
      __global__ void twin(int*) {}
      __global__ void twin(float*) {})");
  EXPECT_EQ(result_of<float>(program.kernel("times<float, 3>"), 1.5), 4.5F);
  EXPECT_EQ(result_of<short>(program.kernel("times<short,-2>"), 21), -42);
  EXPECT_EQ(result_of(program.kernel("outer::inner::nested")), 1);
  EXPECT_EQ(result_of(program.kernel("hidden")), 2);
  EXPECT_EQ(result_of(program.kernel("f"), true), 3);
  EXPECT_REFUSED(result_of<int>(program.kernel("times<float, 3>"), 1), "elements of float32");
  EXPECT_REFUSED(program.kernel("times"), "A template needs its arguments");
  EXPECT_REFUSED(program.kernel("twin"), "overloaded");
  EXPECT_FAILS(program.kernel("times<void, 1>"), compile, "times");
}

TEST_P(CudaLanguage, KernelsOfOneProgramShareItsVariables) {
  const ferry::Program program = device.compile(R"(
      __device__ int total;
      template <int N> __global__ void bump() { total += N; }
      __global__ void read(int* out) { *out = total; })",
                                                {.instances = {"bump<5>"}});
  program.kernel("bump<5>").launch(Grid::of(1, 1));
  program.kernel("bump<2 + 3>").launch(Grid::of(1, 1));
  EXPECT_EQ(result_of(program.kernel("read")), 10);
}

TEST_P(CudaLanguage, SizesAnExternSharedArray) {
  const ferry::Kernel kernel = compile(R"(
      __global__ void k(int* out, FERRY_SHARED_ARRAY(int) after) {
        extern __shared__ int first[];
        first[threadIdx.x] = threadIdx.x;
        after[threadIdx.x] = 10;
        __syncthreads();
        out[threadIdx.x] = first[2 - threadIdx.x] + after[0];
      })");
  auto out = device.allocate<int>(3);
  kernel.launch(Grid::of(1, 3).with_shared_bytes(12), out, ferry::shared<int>(3));
  EXPECT_THAT(out.download(), testing::ElementsAre(12, 11, 10));
  EXPECT_REFUSED(
      kernel.launch(Grid::of(1, 3).with_shared_bytes(SIZE_MAX), out, ferry::shared<int>(3)),
      "limit");
}

TEST_P(CudaLanguage, KeepsBlocksWithinLaunchBounds) {
  const ferry::Kernel kernel =
      compile("__global__ void __launch_bounds__(96) k(int* out) { *out = blockDim.x; }");
  auto out = device.allocate<int>(1);
  kernel.launch(Grid::covering(1000), out);
  EXPECT_THAT(out.download(), testing::ElementsAre(64));
  EXPECT_REFUSED(kernel.launch(Grid::of(1, 128), out), "this kernel's limit of 96");
}

TEST_P(CudaLanguage, TakesHalvesAsTheirBits) {
  const ferry::Kernel kernel = compile(
      "#include <cuda_fp16.h>\n__global__ void k(float* out, const __half* in) { *out = *in; }");
  EXPECT_EQ(result_of<float>(kernel, device.upload(std::array<std::uint16_t, 1>{0x3E00})), 1.5F);
}

}  // namespace
