// What ferry launch makes of its command line.
#include <cstring>
#include <ferry/numbers.hpp>

#include "cli/arrays.hpp"
#include "cli/project.hpp"

namespace {

using test::bytes_of;
using test::Ran;
using test::Words;

class LaunchArguments : public testing::Test, protected test::Project {
 protected:
  LaunchArguments() {
    write("k.cu", R"(
        void scale(int unrelated, int host, int function, int too);
        __global__ void scale(const float* __restrict__ values, float* result, float factor,
                              unsigned count = 0) {
          if (threadIdx.x < count) result[threadIdx.x] = values[threadIdx.x] * factor;
        })");
  }

  Ran launch(Words words, const std::string& file = "k.cu") const {
    words.insert(words.begin(), {file, "--device", "cpu"});
    return with_report("launch", words);
  }

  std::string refusal(const Words& words) const {
    const Ran ran = launch(words);
    EXPECT_EQ(ran.status, 2);
    return ran.err;
  }

  /// The bytes of the array that `value` makes.
  std::string made_by(const std::string& value, const std::string& seed = "1") const {
    const Ran ran = launch({"values=" + value, "result=zeros:1", "factor=1", "count=0", "--seed",
                            seed, "--save", "values=made"});
    EXPECT_EQ(ran.status, 0) << ran.err;
    return read("made");
  }

  static constexpr const char* signature =
      "scale(const float* values, float* result, float factor, unsigned int count)";
};

TEST_F(LaunchArguments, ThatAreWrongGetTheSignatureAndTheFix) {
  EXPECT_SAYS(refusal({"values=iota:4", "factor=2"}), signature, "result, count",
              "result=out:1024 count=1024");
  EXPECT_SAYS(refusal({"valeus=iota:4", "Count=4"}), signature, "no parameter valeus",
              "Did you mean values?");
  EXPECT_SAYS(refusal({"count=4", "count=5"}), signature, "count is given twice");
  EXPECT_SAYS(refusal({"a.npy"}), signature, "NAME=VALUE");
  const auto with = [&](const std::string& values, const std::string& count) {
    return refusal({"values=" + values, "result=out:4", "factor=2", "count=" + count});
  };
  for (const char* const count : {"-1", "1.5", "4294967296"})
    EXPECT_SAYS(with("iota:4", count), signature, "does not fit in uint32");
  EXPECT_SAYS(with("iota:4", "four"), signature, "it takes a number", "count=1024");
  EXPECT_SAYS(with("4", "4"), signature, "it takes an array, and got a number");
  EXPECT_SAYS(with("absent.npy", "4"), "there is no file absent.npy");
  EXPECT_SAYS(with("random:4y4", "4"), "is no shape");
  EXPECT_SAYS(with("random:4:9..1", "4"), "is no range of float32");
  EXPECT_SAYS(with("zeros:99999999999x99999999999", "4"), "overflows");
  EXPECT_SAYS(with("random:1,000", "4"), "is no shape");
  write("values.csv", "1,2\n");
  EXPECT_SAYS(with("values.csv", "4"), "no .csv format");
  write("wide.npy", test::npy("<f8", "2,", std::vector{1.0, 2.5}));
  EXPECT_SAYS(with("wide.npy", "2"), signature, "holds float64", "values=wide.npy:float32");
  EXPECT_EQ(made_by("wide.npy:float32"), bytes_of(std::vector{1.0F, 2.5F}));
}

TEST_F(LaunchArguments, TakeThreeNumbersOnlyForAVectorOfThree) {
  write("three.cu", R"(enum Mode3 { first, second };
      __global__ void add(float* out, Mode3 mode, float3 v) { *out = mode + v.z; })");
  const Ran ran = launch({"out=out:1", "mode=1", "v=1,2,3", "--save", "out=sum"}, "three.cu");
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(read("sum"), bytes_of(std::vector{4.0F}));
}

TEST_F(LaunchArguments, MakeArrays) {
  EXPECT_EQ(made_by("iota:2x2"), bytes_of(std::vector<float>{0, 1, 2, 3}));
  EXPECT_EQ(made_by("zeros:3"), std::string(12, '\0'));
  write("raw data", bytes_of(std::vector{7.0F}));
  EXPECT_EQ(made_by("raw data"), read("raw data"));

  const std::string bytes = made_by("random:100000:-3..-2");
  std::vector<float> values(100'000);
  ASSERT_EQ(bytes.size(), values.size() * sizeof(float));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  EXPECT_NEAR(std::ranges::min(values), -3, 1e-3);
  EXPECT_NEAR(std::ranges::max(values), -2, 1e-3);
  EXPECT_NE(made_by("random:100000:-3..-2", "2"), bytes);
  const test::Variable threads("FERRY_THREADS", "1");
  EXPECT_EQ(made_by("random:100000:-3..-2"), bytes);
}

TEST_F(LaunchArguments, FollowTheParametersTypes) {
  write("include/factor.h", "#define FACTOR 2\n");
  write("types.cu", R"(
      #include <cuda_fp16.h>
      #include <ferry/kernel.h>
      #include "factor.h"
      struct Pair { int a, b; };
      __global__ void k(half* out, const float4* packs, int2 size, Pair pair, bool,
                        FERRY_SHARED_ARRAY(int) scratch, unsigned long long big) {
        scratch[3] = size.y + pair.b + (big == ~0ULL - 1);
        *out = (packs[1].y + scratch[3] + EXTRA) * FACTOR;
      })");
  write("pair", bytes_of(std::vector{0, 100}));
  const Ran ran = launch({"out=out:1", "packs=iota:2", "size=0,20", "pair=pair", "arg5=true",
                          "scratch=shared:4", "big=0xFFFFFFFFFFFFFFFE", "--block", "1",
                          "-DEXTRA=300", "-I", "include", "--save", "out=out"},
                         "types.cu");
  ASSERT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(read("out"), bytes_of(std::vector{ferry::Half((5 + 20 + 100 + 1 + 300) * 2)}));
}

TEST_F(LaunchArguments, ReadSixteenBitIntegersAsTheBitsOfBfloat16) {
  write("bits.cu", R"(
      #include <cuda_bf16.h>
      __global__ void k(const __nv_bfloat16* in, __nv_bfloat16* out) { out[threadIdx.x] = in[threadIdx.x]; })");
  const std::vector values{ferry::BFloat16(1), ferry::BFloat16(-2.5)};
  write("x.npy", test::npy("<u2", "2,", values));
  EXPECT_SAYS(launch({"in=x.npy", "out=out:2"}, "bits.cu").err, "as its bits", "in=x.npy:bfloat16");
  const Ran ran = launch({"in=x.npy:bfloat16", "out=out:2", "--block", "2", "--expect", "out=x.npy",
                          "--save", "out=out"},
                         "bits.cu");
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
  EXPECT_EQ(read("out"), bytes_of(values));
}

TEST_F(LaunchArguments, AskTheCheckerForAdvice) {
  write("strided.cu", "__global__ void k(float* out) { out[threadIdx.x * 32] = 1; }");
  const Words words{"strided.cu", "out=zeros:8192", "--threads", "256"};
  const auto with = [&](Words more) {
    more.insert(more.begin(), words.begin(), words.end());
    return with_report("launch", more);
  };
  const Ran ran = with({"--advice"});
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
  EXPECT_EQ(ran.report["device"], "sim");
  EXPECT_EQ(ran.report["traffic"][0]["used"], 256);
  EXPECT_EQ(ran.report["traffic"][0]["ideal"], 32);
  EXPECT_TRUE(with({"--device", "sim"}).report.value("traffic", nlohmann::json()).empty());
  EXPECT_SAYS(with({"--advice", "--device", "cpu"}).err, "does not run on cpu", "--device sim");
}

TEST_F(LaunchArguments, InTheEnvironmentAreNamedIfTheyAreWrong) {
  const test::Variable threads("FERRY_THREADS", "0");
  const Ran ran =
      with_report("launch", {"k.cu", "values=iota:1", "result=out:1", "factor=2", "count=1"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_SAYS(ran.err, "FERRY_THREADS");
}

TEST_F(LaunchArguments, NeverReplaceAFileThatIsRead) {
  const std::string want = test::npy("<f4", "1,", std::vector{9.0F});
  write("want.npy", want);
  for (const Words& more : {Words{"--save", "result=./want.npy"}, Words{"--picture", "want.npy"},
                            Words{"--save", "result=k.cu"}}) {
    Words words{"values=iota:1", "result=out:1", "factor=2",
                "count=1",       "--expect",     "result=want.npy"};
    words.insert(words.end(), more.begin(), more.end());
    EXPECT_SAYS(refusal(words), "would replace");
  }
  EXPECT_EQ(read("want.npy"), want);
  EXPECT_SAYS(refusal({"values=iota:1", "result=out:1", "factor=2", "count=1", "--save",
                       "result=/dev/stdout"}),
              "holds the command's text");
}

TEST_F(LaunchArguments, ThatLeaveADoubtAreRefused) {
  write("two.cu", "__global__ void a(int* p) { p[threadIdx.y] = 0; } __global__ void b() {}");
  EXPECT_SAYS(launch({}, "two.cu").err, "2 kernels: a, b", "--kernel 'a'");
  EXPECT_SAYS(launch({"--kernel", "a", "p=out:8x8"}, "two.cu").err, "--threads WIDTHxHEIGHT");
  EXPECT_SAYS(launch({"--kernel", "b", "--grid", "4"}, "two.cu").err, "--block");
  EXPECT_SAYS(launch({"--kernel", "b", "--reference", "a"}, "two.cu").err, "--reference :a");
  EXPECT_SAYS(launch({"--kernel", "b", "--reference-grid", "1"}, "two.cu").err, "there is none");
  write("dynamic.cu", "__global__ void k(int* p) { extern __shared__ int s[]; *p = *s = 1; }");
  EXPECT_SAYS(launch({"p=out:1"}, "dynamic.cu").err, "Add --shared BYTES");
  write("k.cl", "__kernel void k() {}");
  EXPECT_SAYS(launch({}, "k.cl").err, "is OpenCL C, which cpu does not run");
}

TEST_F(LaunchArguments, GiveThreadsForTheLargestArrayWhereNoneIsAnOutput) {
  write("two.cu", R"(
      __global__ void rows(int* p) { p[threadIdx.y] = 0; }
      __global__ void count(int* total, const int* values) { atomicAdd(total, 1); })");
  launch({"--kernel", "count", "total=zeros:1", "values=iota:512", "--save", "total=total"},
         "two.cu");
  EXPECT_EQ(read("total"), bytes_of(std::vector{512}));
}

TEST_F(LaunchArguments, GiveOpenclExactlyItsThreads) {
  write("k.cl", "kernel void k(global int* out) { out[get_global_id(0)] = get_global_size(0); }");
  const Ran ran = with_report("launch", {"k.cl", "out=out:1000", "--save", "out=out"});
  EXPECT_EQ(ran.status, 0) << ran.out << ran.err;
  EXPECT_EQ(read("out"), bytes_of(std::vector(1000, 1000)));
}

TEST_F(LaunchArguments, SetATimeLimitAndKeepTheReportClear) {
  write("loop.cu",
        R"(__global__ void k(int n) { printf("hello\n"); while (*(volatile int*)&n) {} })");
  const test::Finished quick = execute("ferry", {"launch", "loop.cu", "n=0", "--grid", "1",
                                                 "--block", "1", "--device", "cpu", "--json", "-"});
  EXPECT_EQ(nlohmann::json::parse(quick.out)["match"], true);
  EXPECT_EQ(quick.err, "hello\n");
  const Ran stuck = launch({"n=1", "--grid", "1", "--block", "1", "--timeout", "1"}, "loop.cu");
  EXPECT_EQ(stuck.status, 2);
  EXPECT_SAYS(stuck.err, "stopped at the time limit");
  EXPECT_EQ(stuck.report.value("limit", ""), "time");
}

}  // namespace
