#include <array>
#include <numeric>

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

TEST_P(CudaLanguage, InstancesThatAreCompiledOnRequestShareThemToo) {
  const ferry::Program program = device.compile(R"(
      __device__ int add[2] = {100, 200};
      static __device__ int count;
      __device__ int* last;
      template <class T> __device__ T only_in_instances;
      template <int N> __global__ void bump() {
        atomicAdd(&add[1], N + only_in_instances<int>++);
        *(last = &count) += 1000;
      }
      __global__ void read(int* out) { *out = add[0] + add[1] + count + (last == &count); })");
  program.kernel("bump<5>").launch(Grid::of(1, 1));
  program.kernel("bump<20>").launch(Grid::of(1, 1));
  EXPECT_EQ(result_of(program.kernel("read")), 2327);
}

TEST_P(CudaLanguage, FusesUnlessToldNotTo) {
  constexpr const char* source = R"(
      __global__ void k(int* out) {
        const float a = 1 + 0x1p-12F * blockDim.x;
        *out = (a * a - (1 + 0x1p-11F)) * 0x1p24F;
      })";
  EXPECT_EQ(result_of(device.compile(source).kernel("k")), 1);
  EXPECT_EQ(result_of(device.compile(source, {.flags = {"-fmad=false"}}).kernel("k")), 0);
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
      compile("__global__ void __launch_bounds__(96) k(int* out) { atomicExch(out, blockDim.x); }");
  auto out = device.upload(std::vector{0});
  kernel.launch(Grid::covering(1000), out);
  EXPECT_THAT(out.download(), testing::ElementsAre(64));
  EXPECT_REFUSED(kernel.launch(Grid::of(1, 128), out), "this kernel's limit of 96");
}

TEST_P(CudaLanguage, SumsRandomBlocksByBarriersShufflesAndVolatile) {
  const ferry::Kernel kernel = compile(R"(
      __global__ void k(unsigned* sums, const unsigned* values, int count) {
        __shared__ unsigned of_warps[64];
        const int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
        const int threads = blockDim.x * blockDim.y * blockDim.z;
        unsigned sum = 0;
        for (int i = t; i < 64; i += threads) of_warps[i] = 0;
        for (int i = blockIdx.x * threads + t; i < count; i += gridDim.x * threads) sum += values[i];
        __syncthreads();
        for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0U, sum, step);
        if (t % 32 == 0) of_warps[t / 32] = sum;
        __syncthreads();
        if (t >= 32) return;
        volatile unsigned* const last = of_warps;
        for (int step = 16; step > 0; step /= 2) last[t] += last[t + step];
        if (t == 0) atomicAdd(sums, last[0]);
      })");
  for (int round = 0; round < 20; ++round) {
    const auto values = random.numbers<unsigned>(random.between(1, 50'000));
    const ferry::Dim3 block(8 * random.between(1, 4), 4 * random.between(1, 2),
                            random.between(1, 4));
    auto sum = device.upload(std::array{0U});
    kernel.launch(Grid::of(random.between(1, 1500), block), sum, device.upload(values),
                  values.size());
    EXPECT_EQ(sum.download()[0], std::accumulate(values.begin(), values.end(), 0U)) << round;
  }
}

TEST_P(CudaLanguage, TakesHalvesAsTheirBits) {
  const ferry::Kernel kernel = compile(
      "#include <cuda_fp16.h>\n__global__ void k(float* out, const __half* in) { *out = *in; }");
  EXPECT_EQ(result_of<float>(kernel, device.upload(std::array<std::uint16_t, 1>{0x3E00})), 1.5F);
}

}  // namespace
