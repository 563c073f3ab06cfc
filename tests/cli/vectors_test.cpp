// A widened kernel gives what it would a lane at a time, and what it does on a GPU.
#include <ferry/ferry.hpp>
#include <fstream>

#include "cli/project.hpp"
#include "cli/random_kernels.hpp"

namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Vectors : public testing::Test {
 protected:
  static std::size_t occurrences(const std::string& text, const std::string& part) {
    std::size_t count = 0;
    for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
    return count;
  }

  test::Finished run_with(const char* setting) const {
    const test::Variable vectors("FERRY_VECTORS", setting);
    return project.execute(project.path("a.out"));
  }

  void build(const std::string& source, test::Words flags = {}) const {
    project.write("main.cu", source);
    flags.insert(flags.end(), {"main.cu", "-w"});
    const test::Finished built = project.cc(flags);
    ASSERT_EQ(built.status, 0) << built.err;
  }

  /// Returns what those kernels print, which is the same both ways.
  std::string run_random_kernels(unsigned first, unsigned count) const {
    build(test::random_program(first, count), {"-fmad=false"});
    const test::Finished widened = run_with("explain");
    EXPECT_EQ(widened.out, run_with("off").out);
    EXPECT_EQ(occurrences(widened.out, "\n"), 3 * count);
    EXPECT_GE(occurrences(widened.err, "as one vector"), 2 * count) << widened.err;
    return widened.out;
  }

  /// A program that launches `k(int* out)` once, and prints out[0].
  static std::string launching(const std::string& kernel, const std::string& block) {
    return "#include <cstdio>\n" + kernel + R"(
        int main() {
          int* out;
          cudaMallocManaged(&out, 4096);
          cudaMemset(out, 0, 4096);
          k<<<2, dim3()" +
           block + R"()>>>(out);
          if (cudaDeviceSynchronize() == cudaSuccess) printf("%d", out[0]);
        })";
  }

  test::Project project;
};

/// It is what the program printed on an H200, built with `nvcc -arch=native -fmad=false`.
TEST_F(Vectors, RandomKernelsGiveWhatAGpuDoes) {
  std::ifstream file(SOURCE_DIR "/tests/cli/random_kernels.expected");
  EXPECT_EQ(run_random_kernels(0, 24), std::string(std::istreambuf_iterator(file), {}));
}

TEST_F(Vectors, AgreeWithLanesOnManyRandomKernels) {
  for (unsigned first = 24; first < 24 * 16; first += 24) run_random_kernels(first, 24);
}

TEST_F(Vectors, EachKernelThatRunsByLanesSaysWhy) {
  build(R"(#include <cstdio>
      __global__ void locks(int* out) {
        while (atomicCAS(&out[1], 0, 1) != 0) {}
        *(volatile int*)out += 1;
        atomicExch(&out[1], 0);
      }
      __global__ void meets(int* out) {
        int got;
        if (threadIdx.x % 2) got = __shfl_xor_sync(~0U, 1, 1);
        else got = 2 * __shfl_xor_sync(~0U, 10, 1);
        atomicAdd(out, got);
      }
      __device__ int fall(int n) { return n == 0 ? 0 : (__syncthreads(), 1 + fall(n - 1) * n); }
      __global__ void waits_in_a_call(int* out) { atomicAdd(out, fall(out[2] + 2)); }
      __global__ void votes(int* out) { atomicAdd(out, __popc(__activemask())); }
      __device__ int ways(int n) { return n < 2 ? 1 : ways(n - 1) + ways(n - 2); }
      __global__ void recurses(int* out) { atomicAdd(out, ways(threadIdx.x % 4)); }
      __global__ void waits_for_a_warp(volatile int* out) {
        if (threadIdx.x == 0) while (out[3] == 0) {}
        if (threadIdx.x / 32 == 1) out[0] = out[3] = 7;
      }
      __global__ void waits_with_a_warp(volatile int* out) {
        if (threadIdx.x >= 32) out[0] = out[4] = 8;
        else while (out[4] == 0) {}
      }
      __global__ void one_lane_locks(int* out) {
        if (threadIdx.x % 32 != 0) return;
        while (atomicCAS(&out[1], 0, 1) != 0) {}
        *(volatile int*)out += 1;
        atomicExch(&out[1], 0);
      }
      template <class Kernel>
      void show(Kernel kernel, int threads) {
        static int* out;
        if (!out) cudaMallocManaged(&out, 64);
        cudaMemset(out, 0, 64);
        kernel<<<1, threads>>>(out);
        cudaDeviceSynchronize();
        printf("%d ", out[0]);
      }
      int main() {
        show(locks, 64), show(meets, 64), show(waits_in_a_call, 64), show(votes, 64), show(votes, 40);
        show(recurses, 64), show(recurses, 2), show(waits_for_a_warp, 64), show(waits_with_a_warp, 64);
        show(one_lane_locks, 96);
      })");
  const test::Finished ran = run_with("explain");
  EXPECT_EQ(ran.out, "64 384 192 2048 1088 112 2 7 8 3 ");
  for (const char* const line :
       {"locks, in blocks of (64, 1, 1), runs a lane at a time: main.cu:3: this loop may wait",
        "meets, in blocks of (64, 1, 1), runs a lane at a time: main.cu:10: lanes that a branch",
        "waits_in_a_call, in blocks of (64, 1, 1), runs a lane at a time: main.cu:14: this call",
        "votes, in blocks of (64, 1, 1), runs a warp as one vector",
        "votes, in blocks of (40, 1, 1), runs a lane at a time: its lanes work together",
        "recurses, in blocks of (64, 1, 1), runs a warp as one vector",
        "recurses, in blocks of (2, 1, 1), runs a lane at a time: the rows of this block are too",
        "waits_for_a_warp, in blocks of (64, 1, 1), runs a lane at a time: main.cu:19: this loop",
        "one_lane_locks, in blocks of (96, 1, 1), runs a warp as one vector",
        "waits_with_a_warp, in blocks of (64, 1, 1), runs a warp as one vector"})
    EXPECT_THAT(ran.err, HasSubstr(line));
  EXPECT_EQ(run_with("on").err, "");
}

TEST_F(Vectors, ABarrierSeesWhatThreadsWroteBeforeTheyEnded) {
  for (const char* const body :
       {"for (int k = 16; k; k /= 2) { if (t >= k) { s[t] = v; return; } __syncthreads(); v += s[t "
        "+ k]; }",
        "for (int k = 16; k; k /= 2) { if (t >= k) { s[t] = v; return; } __syncwarp(); v += s[t + "
        "k]; }",
        "if (t != 0) { s[t] = 31; return; } __syncthreads(); v += s[9];",
        "if (t == 0) { __syncthreads(); atomicAdd(out, 1 + s[9]); } s[t] = 31; return;"}) {
    build(launching(
        std::string(
            "__global__ void k(int* out) { __shared__ int s[32]; int t = threadIdx.x, v = 1;") +
            "s[t] = 1000; __syncthreads();" + body + "atomicAdd(out, v); }",
        "32"));
    EXPECT_EQ(run_with("on").out, "64") << body;
  }
}

TEST_F(Vectors, LocksThatLookLikeRetriesOrProbesDoNotHang) {
  for (const char* const body :
       {// A bit of a word that has other uses.
        "int old = 0, want; do want = old & ~1, old = atomicCAS(w, want, want | 1); while (old != "
        "want);"
        "atomicAdd(out, 1); atomicAdd(w, 1);",
        // A free slot of a small pool.
        "int s = 0; while (atomicCAS(w + s, 0, 1)) s = (s + 1) % 16; atomicAdd(out, 1); "
        "atomicExch(w + s, 0);",
        // A semaphore, in two ways.
        "int old = 0, e; do e = min(old, 3), old = atomicCAS(w, e, e + 1); while (old != e);"
        "atomicAdd(out, 1); atomicSub(w, 1);",
        "while (atomicAdd(w, 1) >= 4) atomicSub(w, 1); atomicAdd(out, 1); atomicSub(w, 1);",
        // Each thread looks, under a lock, whether it is its turn.
        "for (bool done = false; !done;) if (atomicExch(w + blockIdx.x, 1) == 0) { __threadfence();"
        "done = *(volatile int*)(w + 16 + blockIdx.x) == 31 - threadIdx.x;"
        "if (done) atomicAdd(out, 1), atomicAdd(w + 16 + blockIdx.x, 1); __threadfence(); "
        "atomicExch(w + blockIdx.x, 0); }",
        // Each thread waits for all before it.
        "volatile int* done = w + 32 * blockIdx.x; for (int j = 0; j < threadIdx.x;) j += done[j];"
        "atomicAdd(out, 1); done[threadIdx.x] = 1;"}) {
    const test::Ran ran = project.run_source(
        launching(std::string("__global__ void k(int* out) { int* w = out + 1;") + body + "}",
                  "32"),
        {"--timeout", "100"});
    EXPECT_EQ(ran.out, "64") << body;
  }
}

TEST_F(Vectors, AnIndexThatIsTakenApartFindsItsElement) {
  build(R"(#include <cstdio>
      template <class T>
      __host__ __device__ int pick(const int* middle, T i, T n) {
        return middle[(int)(i % n)] + 3 * middle[(int)(i / n)] + 5 * middle[(int)(i / n % 7 * n + i % n)] +
               7 * middle[(int)(i % (4 * n) / n)] + 11 * middle[(int)(i >> 6)] + 13 * middle[(int)(i & 255)];
      }
      template <class T>
      __global__ void k(int* out, const int* middle, T first, T n) {
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i % 11 != 0 || i > 300) out[i] = pick<T>(middle, first + i, n);
      }
      int *out, *in, checked, wrong;
      template <class T>
      void check(T first, T n) {
        k<T><<<6, 100>>>(out, in + 8192, first, n);
        cudaDeviceSynchronize();
        for (int i = 0; i < 600; ++i)
          wrong += (i % 11 != 0 || i > 300) && out[i] != pick<T>(in + 8192, first + i, n);
        ++checked;
      }
      int main() {
        cudaMallocManaged(&out, 4 * 600);
        cudaMallocManaged(&in, 4 * 16384);
        for (int i = 0; i < 16384; ++i) in[i] = i * i % 1009;
        for (int n : {1, 3, 31, 32, 33, 100, 256, 700}) {
          for (int first : {0, 5, 1000}) check<unsigned>(first, n), check<size_t>(first, n);
          for (int first : {-350, 0, 77}) check<int>(first, n), check<int>(first, -n), check<long>(first, n);
        }
        printf("%d wrong in %d launches", wrong, checked);
      })");
  const test::Finished ran = run_with("explain");
  EXPECT_EQ(ran.out, "0 wrong in 120 launches");
  EXPECT_EQ(occurrences(ran.err, "as one vector"), 4U);
}

TEST_F(Vectors, AreNotUsedForTheDebugger) {
  build(launching("__global__ void k(int* out) { atomicAdd(out, 1); }", "64"), {"-G"});
  const test::Finished ran = run_with("explain");
  EXPECT_EQ(ran.out, "128");
  EXPECT_THAT(ran.err, HasSubstr("a lane at a time: it was compiled with -G"));
}

TEST_F(Vectors, AFaultNamesItsWarpAndAnAssertionItsThread) {
  build(launching(R"(__global__ void k(int* out) {
      if (blockIdx.x == 1) out[threadIdx.y == 3 && threadIdx.x == 5 ? 1LL << 40 : 0] = 1; })",
                  "16, 4"));
  EXPECT_THAT(run_with("on").err,
              HasSubstr("block (1, 0, 0), one of threads (0, 2, 0) to (15, 3, 0)"));
  EXPECT_THAT(run_with("off").err, HasSubstr("block (1, 0, 0), thread (5, 3, 0)"));
  build(
      launching("__global__ void k(int*) { assert(blockIdx.x * threadIdx.x * threadIdx.y != 39); }",
                "16, 4"));
  EXPECT_THAT(run_with("on").err, HasSubstr("block (1, 0, 0), thread (13, 3, 0)"));
}

TEST_F(Vectors, AMisalignedFloat4FaultsAsOnAGpu) {
  if (!test::has_processor_flag("avx2"))
    GTEST_SKIP() << "only x86-64 has loads that check their alignment";
  build(
      launching("__global__ void k(int* out) { ((float4*)out)[threadIdx.x + 64] = ((float4*)(out + "
                "out[0] + 1))[threadIdx.x]; }",
                "32"));
  EXPECT_THAT(run_with("on").err, HasSubstr("misaligned"));
  build(
      launching("__global__ void k(int* out) { ((float4*)(out + out[0] + 1))[threadIdx.x] = "
                "((float4*)out)[threadIdx.x + 64]; }",
                "32"));
  EXPECT_THAT(run_with("on").err, HasSubstr("misaligned"));
}

TEST_F(Vectors, OfAnotherProcessorAreRefused) {
  if (test::has_processor_flag("avx512vl") || !test::has_processor_flag("avx2"))
    GTEST_SKIP() << "this needs an x86-64 processor without AVX-512";
  const std::string kernel = "__global__ void k(int* out) { out[threadIdx.x] = 1; }";
  build(launching(kernel, "64"), {"-march=x86-64-v4"});
  const test::Finished ran = run_with("on");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("built for a processor with AVX-512, which this one lacks"));
  EXPECT_THAT(
      [&] { ferry::Device::open("cpu").compile(kernel, {.flags = {"-march=x86-64-v4"}}); },
      testing::ThrowsMessage<ferry::Error>(HasSubstr("with AVX-512, which this one lacks")));
}

TEST_F(Vectors, AnUnknownSettingIsRefused) {
  const test::Variable vectors("FERRY_VECTORS", "no");
  EXPECT_THAT(project.run_source("int main() {}").err,
              ContainsRegex("FERRY_VECTORS is \"no\", not on, off"));
}

}  // namespace
