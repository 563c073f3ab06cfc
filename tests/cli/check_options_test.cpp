// How ferry check leads to a fix, and the options that choose what it checks and where it stops.
#include "cli/project.hpp"

namespace {

using nlohmann::json;
using test::Ran;

class Explains : public testing::Test, protected test::Project {};

TEST_F(Explains, WhichChecksItCouldNotMake) {
  const Ran ran = check_source(R"(__global__ void on_stack(int* out, int count) {
        int* room = (int*)__builtin_alloca(count * sizeof(int));
        room[0] = 1;
        *out = room[0];
      }
      __device__ int lock, total;
      __global__ void with_heap() {
        int* own = new int(1);
        while (atomicCAS(&lock, 0, 1) != 0) {}
        __threadfence();
        total += *own;
        __threadfence();
        atomicExch(&lock, 0);
        delete own;
      }
      int main() {
        int* data;
        cudaMalloc(&data, 4);
        on_stack<<<1, 1>>>(data, 3);
        with_heap<<<2, 1>>>();
        cudaFree(data);
      })");
  EXPECT_SAYS(ran.err, "no errors", "the memory that kernel on_stack takes with alloca",
              "race not looked for in other orders of the flags and locks of kernel with_heap");
}

TEST_F(Explains, AnUnsetReadThatARaceExplainedOnlyInAnEarlierLaunch) {
  const Ran ran = check_source(R"(__global__ void pass_on(int* data, int* out, bool writes) {
        if (blockIdx.x == 0 && *data > 0) *out = 1;
        if (blockIdx.x == 1 && writes) *data = 1;
      }
      int main() {
        int* data;
        cudaMalloc(&data, 12);
        pass_on<<<2, 1>>>(data, data + 2, true);
        pass_on<<<2, 1>>>(data + 1, data + 2, false);
        cudaFree(data);
      })");
  EXPECT_SAYS(ran.err, "error: race", "error: uninitialized-read");
}

TEST_F(Explains, ByCallersParametersAndCausesThatTheRunSupports) {
  const Ran ran =
      check_source(R"(__device__ __noinline__ int get(const int* from, int i) { return from[i]; }
      __device__ int get_last(const int* from) { return get(from, 4); }
      __global__ void nested(int* out, const int* in) {
        *out = get(in, 0);
        *out += get_last(in);
      }
      __global__ void carved(int* head, int* tail) { tail[1] = blockIdx.x; }
      __global__ void product(int* out, int a, int b) { out[a * b % 3] = 0; }
      __global__ void unfenced(int* sum, int* done, int* out) {
        atomicAdd(sum, 1);
        if (atomicAdd(done, 1) == 1) *out = *sum;
      }
      __global__ void divide(float* out, float zero) { *out = zero / zero; }
      __global__ void accumulate(int* sums) { sums[threadIdx.x] += 1; }
      int main() {
        int *data, *fresh;
        cudaMalloc(&fresh, 16);
        cudaMalloc(&data, 16);
        cudaMemset(data, 0, 16);
        unfenced<<<2, 1>>>(data, data + 1, data + 2);
        nested<<<1, 1>>>(data, data);
        carved<<<2, 1>>>(data, data + 2);
        product<<<1, 1>>>(data, 50000, 50001);
        divide<<<1, 1>>>((float*)data, 0);
        accumulate<<<1, 4>>>(fresh);
        cudaFree(fresh);
        cudaFree(data);
      })",
                   {"--sarif", "found.sarif"});
  EXPECT_SAYS(ran.err, "a __threadfence() is missing", "called from main.cu:2",
              "called from main.cu:5", "element 1 of `tail`",
              "overflowed 32 bits, in 50000 * 50001", "as 0 / 0", "Allocation does not clear",
              "5 errors, 1 warning");
  const json callers = ran.report["findings"][1]["callers"];
  ASSERT_EQ(callers.size(), 2U);
  EXPECT_EQ(callers[1]["line"], 5);

  const json results = json::parse(read("found.sarif"))["runs"][0]["results"];
  ASSERT_EQ(results.size(), 6U);
  EXPECT_EQ(results[1]["ruleId"], "out-of-bounds");
  EXPECT_EQ(results[1]["locations"][0]["physicalLocation"],
            json::parse(R"({"artifactLocation": {"uri": "main.cu"}, "region": {"startLine": 1}})"));
  EXPECT_EQ(results[5]["level"], "warning");

  const std::string source = read("main.cu");
  EXPECT_SAYS(execute("ferry", {"check", "--sarif", "main.cu", "main.cu"}).err,
              "would replace main.cu");
  EXPECT_EQ(read("main.cu"), source);
}

TEST_F(Explains, TheFirstErrorAloneIfToldToStopThere) {
  write("main.cu", R"(__global__ void raise(int* flag) { *flag = 1; }
      __global__ void overrun(int* out) { out[threadIdx.x] = 1; }
      int main() {
        int* data;
        cudaMalloc(&data, 4);
        raise<<<1, 2>>>(data);
        puts("before");
        overrun<<<1, 3>>>(data);
        puts("after");
        cudaFree(data);
      })");
  const Ran stopped = check({"main.cu", "--stop-at-error"});
  EXPECT_EQ(stopped.status, 1);
  EXPECT_EQ(stopped.out, "before\n");
  EXPECT_EQ(stopped.report["findings"][0]["count"], 1);
  EXPECT_EQ(stopped.report["findings"][1]["idiom"], "same-value-stores");
  EXPECT_SAYS(stopped.err, "faults not looked for after the first error");

  const Ran ran =
      check({"main.cu", "--stop-at-error", "--suppress", "out-of-bounds,same-value-stores"});
  EXPECT_EQ(ran.status, 0);
  EXPECT_EQ(ran.out, "before\nafter\n");
  EXPECT_EQ(ran.report["suppressed"], 2);
}

// The last block of `mark` has a race, in each launch but the first.
TEST_F(Explains, WhatItLeftOutOfAPartialCheck) {
  write("main.cu", R"(__device__ int total;
      template <int N, int Unused = 0> __global__ void count(char* room, int bytes) {
        atomicAdd(&total, N);
        if (blockIdx.x + threadIdx.x == 0) memset(room, 0, bytes);
      }
      __global__ void mark(int* out, int launch) {
        if (launch > 1 && blockIdx.x == 3) *out = threadIdx.x;
      }
      int main() {
        int *out, sum;
        cudaMalloc(&out, 4);
        for (int launch = 1; launch <= 2; ++launch) {
          count<2><<<4, 32>>>((char*)out, 4);
          mark<<<4, 32>>>(out, launch);
        }
        cudaMemcpyFromSymbol(&sum, total, 4);
        cudaFree(out);
        printf("%d", sum);
      })");
  const auto expect = [&](const char* option, const char* value, int errors, const char* left_out) {
    const Ran ran = check({"main.cu", option, value});
    EXPECT_EQ(ran.out, "512");
    EXPECT_EQ(ran.report["errors"], errors) << option << " " << value;
    EXPECT_SAYS(ran.err, left_out);
  };
  expect("--only-kernels", "count", 0, "faults not looked for in kernel mark");
  expect("--only-kernels", "m*", 1, "in kernel count<2, 0>");
  expect("--only-kernels", "count<2, 0>", 0, "no errors; faults not looked for in kernel mark");
  expect("--only-kernels", "mrak", 0, "has no block of any launch");
  EXPECT_EQ(check({"main.cu", "--only-blocks", "4"}).status, 2);
  expect("--only-launches", "1", 0, "in some launches of kernel mark");
  expect("--only-launches", "2-", 1, "in some launches of kernel mark");
  expect("--only-blocks", "1-2", 0, "in some blocks of kernel mark");
  expect("--only-blocks", "3", 1, "in some blocks of kernel mark");
  EXPECT_SAYS(execute("ferry", {"check", "main.cu", "--only-blocks", "3-1"}).err,
              "is no range of blocks");
}

// One thread waits for its own kernel, and the other then launches on the same data.
TEST(OpenMp, ThreadsAreOrderedOnlyByTheirOwnSynchronisation) {
  const test::Project project;
  project.write("main.cu", R"(#include <omp.h>
      #include <unistd.h>
      __global__ void add_one(int* data) { *data += 1; }
      int* data;
      void add_and_wait() {
        cudaStream_t own;
        cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking);
        add_one<<<1, 1, 0, own>>>(data);
        cudaStreamSynchronize(own);
        cudaStreamDestroy(own);
      }
      int main(int, char** argv) {
        cudaMallocManaged(&data, 4);
        *data = 0;
        for (int region = 0; region < 3; ++region) {
          int ends[2];
          char byte;
          if (pipe(ends) != 0) return 2;
      #pragma omp parallel num_threads(2)
          if (*argv[1] == 'c') {
      #pragma omp critical
            add_and_wait();
          } else if (*argv[1] == 't') {
      #pragma omp single
            for (int i = 0; i < 2; ++i) {
      #pragma omp task depend(inout : data)
              add_and_wait();
            }
          } else {
            if (omp_get_thread_num() == 1) add_and_wait(), close(ends[1]);
            if (*argv[1] == 'b') {
      #pragma omp barrier
            }
            if (omp_get_thread_num() == 0 && read(ends[0], &byte, 1) == 0) add_and_wait();
          }
        }
        printf("%d", *data);
        cudaFree(data);
      })");
  ASSERT_EQ(project.cc({"--check", "-Xcompiler=-fopenmp", "main.cu", "-o", "main"}).status, 0);
  for (const std::string way : {"barrier", "critical", "tasks", "luck"}) {
    const test::Finished finished = project.execute(project.path("main"), {way});
    EXPECT_EQ(finished.out, "6") << way;
    EXPECT_EQ(finished.status, way == "luck" ? 1 : 0) << way << finished.err;
    EXPECT_SAYS(finished.err, way == "luck" ? "main.cu:3: error: race" : "");
  }
}

TEST(SimulatedGpu, IsAnH100UnlessAnotherIsChosen) {
  const test::Project project;
  const Ran h100 = project.run_source(R"(__global__ void show() {
      #ifdef __CUDA_ARCH__
        printf("%d", __CUDA_ARCH__);
      #endif
      }
      int main() {
        cudaDeviceProp gpu;
        cudaGetDeviceProperties(&gpu, 0);
        printf("%d.%d %d %zu ", gpu.major, gpu.minor, gpu.multiProcessorCount, gpu.sharedMemPerBlockOptin);
        show<<<1, 1>>>();
        cudaDeviceSynchronize();
      })");
  EXPECT_EQ(h100.out, "9.0 132 232448 900");
  EXPECT_EQ(project.run({"main.cu", "--gpu", "t4,sms=4"}).out, "7.5 4 65536 750");
  EXPECT_SAYS(project.execute("ferry", {"run", "main.cu", "--gpu", "sms=0"}).err, "from 1 to 1024");
  EXPECT_SAYS(project.execute("ferry", {"run", "main.cu", "--gpu", "v100"}).err,
              "is neither a GPU nor");
}

}  // namespace
