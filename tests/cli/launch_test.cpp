// What ferry launch finds, on each device.
#include <fstream>

#include "cli/arrays.hpp"
#include "cli/project.hpp"
#include "support/devices.hpp"

namespace {

using Floats = std::vector<float>;
using test::Ran;
using test::Words;

constexpr const char* kernels = R"(
    #include <ferry/kernel.h>
    #define KERNEL(name) FERRY_KERNEL void name(FERRY_GLOBAL const float* in, FERRY_GLOBAL float* out, int n)
    #define I ((int)ferry_global_index(0))
    KERNEL(twice) { if (I < n) out[I] = in[I] * 2; }
    KERNEL(thrice) { if (I < n) out[I] = in[I] * 3; }
    KERNEL(zeroing) { if (I < n) out[I] = I < 900 ? in[I] * 2 : 0; }
    KERNEL(unguarded) { out[I] = in[I]; }
    KERNEL(early) { if (I < n) out[I - 1] = in[I]; }
    KERNEL(adding) { if (I < n) out[I] += in[I] * 2; }
    KERNEL(smoothing) { if (I < n) out[I] = in[I] + in[I + 1]; }
    FERRY_KERNEL void alone(int count, FERRY_GLOBAL const float* from, FERRY_GLOBAL float* to) {}
    FERRY_KERNEL void serial(int n, FERRY_GLOBAL float* out, FERRY_GLOBAL const float* in) {
      for (int i = 0; i < n; ++i) out[i] = in[i] + in[i];
    })";

class Launching : public test::WithKernels, protected test::Project {
 protected:
  Ran launch(const std::string& kernel, Words words) const {
    write("k.cu", kernels);
    words.insert(words.begin(), {"k.cu", "--kernel", kernel, "--device", device.id()});
    return with_report("launch", words);
  }

  /// Sim's checker finds the same faults in its own way.
  void expect_problem(const Ran& ran, const std::string& kind, const std::string& finding,
                      std::string_view words) const {
    EXPECT_EQ(ran.status, 1) << ran.err;
    EXPECT_FALSE(ran.report.contains("seconds"));
    if (info.backend == "sim") {
      EXPECT_EQ(ran.report["findings"][0]["kind"], finding) << ran.out;
    } else {
      EXPECT_EQ(ran.report["problems"][0]["kind"], kind) << ran.out;
      EXPECT_SAYS(ran.out, words);
    }
  }
};
ON_EVERY_DEVICE(Launch, Launching);

TEST_P(Launch, VerifiesSavesAndTimes) {
  const Floats values = random.numbers<float>(1000);
  Floats doubled = values;
  for (float& value : doubled) value *= 2;
  write("in.npy", test::npy("<f4", "1000,", values));
  write("want.npy", test::npy("<f4", "1000,", doubled));
  const Ran ran = launch("twice", {"in=in.npy", "out=out:1000", "n=1000", "--expect",
                                   "out=want.npy", "--save", "out=got.npy"});
  ASSERT_EQ(ran.status, 0) << ran.out << ran.err;
  EXPECT_SAYS(ran.out, "twice(const float* in, float* out, int n)",
              "out against want.npy: all 1,000 elements match");
  EXPECT_EQ(read("got.npy"), read("want.npy"));
  EXPECT_EQ(ran.report.contains("ratio"), !info.simulated);
  EXPECT_EQ(ran.report.value("bytes", 8000), 8000);
}

TEST_P(Launch, ExplainsAMismatchWithAReference) {
  const Words values{"in=random:1000", "out=out:1000", "n=1000"};
  Words words = values;
  words.insert(words.end(),
               {"--reference", ":serial", "--reference-grid", "1", "--reference-block", "1"});
  EXPECT_EQ(launch("twice", words).status, 0);
  const Ran ran = launch("thrice", words);
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.report["outputs"][0]["cause"], "scaled");
  EXPECT_SAYS(ran.out, "1.5 times too large");
}

TEST_P(Launch, BlamesAReferenceThatLeavesGaps) {
  const Ran ran = launch("twice", {"in=random:1000", "out=out:1000", "n=1000", "--reference",
                                   ":twice", "--reference-threads", "256"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_SAYS(ran.out, "leaves 744 elements of out unwritten");
}

TEST_P(Launch, AgreesWithTheCpu) {
  const Ran ran =
      launch("adding", {"in=random:1000", "out=iota:1000", "n=1000", "--against", "cpu"});
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
  EXPECT_SAYS(ran.out, "out against cpu: all 1,000 elements match");
}

TEST_P(Launch, SeesUnwrittenElementsThoughBothDevicesLeaveThem) {
  const Ran ran =
      launch("twice", {"in=random:10x100", "out=out:10x100", "n=800", "--against", "cpu"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.report["cause"], "unwritten");
  EXPECT_EQ(ran.report["mismatches"], 200);
  EXPECT_SAYS(ran.out, "rows 8 to 9");
}

TEST_P(Launch, KnowsWhetherZerosWereWritten) {
  const auto report = [&](const std::string& out) {
    return launch("zeroing", {"in=random:1000", "out=" + out, "n=1000", "--reference", ":twice"})
        .report;
  };
  EXPECT_EQ(report("out:1000")["cause"], "constant");
  EXPECT_EQ(report("out:1000")["outputs"][0]["particulars"],
            "elements 900 to 999 hold zero, which the kernel wrote");
  EXPECT_EQ(report("random:1000")["cause"], "constant");
  EXPECT_EQ(report("zeros:1000")["cause"], "unwritten");
}

TEST_P(Launch, RunsNothingWithNoThreads) {
  for (const Words& geometry :
       {Words{}, Words{"--threads", "0"}, Words{"--grid", "4x0", "--block", "32"}}) {
    Words words{"in=random:0", "out=out:0", "n=0"};
    words.insert(words.end(), geometry.begin(), geometry.end());
    const Ran ran = launch("unguarded", words);
    EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
    EXPECT_SAYS(ran.out, "no threads");
    EXPECT_FALSE(ran.report.contains("seconds"));
  }
  EXPECT_EQ(launch("twice", {"in=random:8", "out=out:8", "n=8", "--threads", "0"}).report["cause"],
            "unwritten");
  EXPECT_SAYS(launch("twice", {"in=random:8", "out=out:8", "n=8", "--block", "0"}).err, "is empty");
}

TEST_P(Launch, GivesAdviceThatSuitsAnyDeviceForAnUnknownCause) {
  const Ran ran =
      launch("smoothing", {"in=random:1001", "out=out:1000", "n=1000", "--reference", ":twice"});
  EXPECT_EQ(ran.report["cause"], "unknown");
  EXPECT_THAT(ran.report["outputs"][0].value("advice", ""),
              testing::Not(testing::HasSubstr(" sim")));
}

TEST_P(Launch, SeesOverrunsEitherWay) {
  const Words values{"in=random:1000", "out=out:1000", "n=1000", "--block", "64"};
  expect_problem(launch("unguarded", values), "overrun", "out-of-bounds",
                 "24 elements past the end of out");
  expect_problem(launch("early", values), "overrun", "out-of-bounds",
                 "1 element before the start of out");
}

TEST_P(Launch, SeesReadsOfWhatWasNeverSet) {
  const Words values{"in=random:1000", "out=out:1000", "n=1000"};
  expect_problem(launch("adding", values), "stale-read", "uninitialized-read", "zeros:SHAPE");
  expect_problem(launch("smoothing", values), "overread", "out-of-bounds", "the one at 999");
}

class Cuda : public test::InLanguage<ferry::Language::cuda>, protected test::Project {
 protected:
  Ran launch(const std::string& source, Words words) const {
    write("k.cu", source);
    words.insert(words.begin(), {"k.cu", "--device", device.id()});
    return with_report("launch", words);
  }
};
ON_EVERY_DEVICE(LaunchCuda, Cuda);

TEST_P(LaunchCuda, TakesAKernelFromAWholeProgram) {
  const std::string program = R"(
      #include <iostream>
      #include <vector>
      template <class T> __global__ void fill(T* out, T value) { out[threadIdx.x] = value; }
      namespace demo { static __global__ void count(int out[]) { out[threadIdx.x] = threadIdx.x; } }
      int main() {
        std::vector<int> host(4);
        int* out;
        cudaMalloc(&out, 16);
        demo::count<<<1, 4>>>(out);
        cudaMemcpy(host.data(), out, 16, cudaMemcpyDeviceToHost);
        std::cout << "the host has run\n";
      })";
  const Ran plain = launch(program, {"out=out:4", "--block", "4", "--save", "out=out.bin"});
  ASSERT_EQ(plain.status, 0) << plain.out << plain.err;
  EXPECT_EQ(read("out.bin"), test::bytes_of(std::vector{0, 1, 2, 3}));
  EXPECT_THAT(plain.out, testing::Not(testing::HasSubstr("the host has run")));
  launch(program, {"--kernel", "fill<double>", "out=out:2", "value=0.1", "--block", "2", "--save",
                   "out=out.bin"});
  EXPECT_EQ(read("out.bin"), test::bytes_of(std::vector{0.1, 0.1}));
}

TEST_P(LaunchCuda, SeesAResultThatVaries) {
  const Ran ran = launch("__device__ int runs; __global__ void k(int* out) { *out = ++runs; }",
                         {"out=out:1", "--block", "1"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.report["problems"][0]["kind"], "varies") << ran.out;
  EXPECT_EQ(ran.out.find("--device sim") == std::string::npos, info.backend == "sim") << ran.out;
}

TEST_P(LaunchCuda, SurvivesAFaultingKernel) {
  const Ran ran = launch("__global__ void k(int* out) { out[threadIdx.x] = 1; }",
                         {"out=null", "--threads", "32"});
  EXPECT_EQ(ran.status, 1) << ran.out << ran.err;
  EXPECT_EQ(ran.report["match"], false);
  EXPECT_EQ(ran.report.value("signature", ""), "k(int* out)");
  EXPECT_EQ(ran.out.find("--device sim") == std::string::npos, info.backend == "sim") << ran.out;
}

TEST_P(LaunchCuda, WalksTheExampleToAMatch) {
  std::string source;
  std::getline(std::ifstream(SOURCE_DIR "/examples/faulty_transpose.cu"), source, '\0');
  const auto mend = [&](const std::string& wrong, const std::string& right) {
    source.replace(source.rfind(wrong), wrong.size(), right);
  };
  const Words words{"--kernel",
                    "tiled",
                    "--reference",
                    ":plain",
                    "out=out:256x256",
                    "in=random:256x256",
                    "n=256",
                    "--threads",
                    "256x256",
                    "--block",
                    "16x16"};
  EXPECT_EQ(launch(source, words).report["cause"], "unwritten");
  mend("left >= n / side", "left >= n");
  EXPECT_SAYS(launch(source, words).out, "transposed: tiles of 16 x 16");
  mend("tile[y][x]", "tile[x][y]");
  EXPECT_EQ(launch(source, words).status, 0);
}

}  // namespace
