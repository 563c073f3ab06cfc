// The CUDA compiler needs no GPU, so these run wherever NVRTC is installed.
#include "backends/cuda/nvrtc.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/cuda/compiler.hpp"
#include "backends/cuda/installations.hpp"
#include "core/embedded.hpp"
#include "core/text.hpp"
#include "ops/permute/tiled_kernel.hpp"
#include "source/unit.hpp"
#include "support/expect.hpp"
#include "support/scratch.hpp"

namespace ferry::embedded {
extern const EmbeddedFile add_cu, registers_cu, tiled_kernel_cu, workloads_cu;
}

namespace ferry::backend::cuda {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

constexpr int newest_driver = 20000;

TEST(NvrtcSearch, PrefersWhatTheUserActivatedAndSkipsWhatTheDriverCannotLoad) {
  const test::Scratch root;
  const test::Variable chosen("FERRY_NVRTC_LIBRARY", "");
  const test::Variable toolkit("CUDA_HOME", root.path("toolkit"));
  const test::Variable conda("CONDA_PREFIX", root.path("conda"));
  const test::Variable venv("VIRTUAL_ENV", root.path("venv"));
  const test::Variable home("HOME", root.path("home"));
  const test::Variable path("PATH", root.path("pyenv/bin"));
  const std::string wheels = "/lib/python3.12/site-packages/nvidia/";
  const std::vector<std::string> installed{
      root.write("toolkit/lib64/libnvrtc.so.12", ""), root.write("conda/lib/libnvrtc.so.11.2", ""),
      root.write("venv" + wheels + "cu13/lib/libnvrtc.so.13", ""),
      root.write("home/.local" + wheels + "cuda_nvrtc/lib/libnvrtc.so.12", ""),
      root.write("pyenv" + wheels + "cuda_nvrtc/lib/libnvrtc.so.12", "")};
  const auto found = [&](int driver_major) {
    std::vector<std::string> candidates = nvrtc_candidates(driver_major);
    std::erase_if(candidates,
                  [&](const std::string& name) { return !name.starts_with(root.path("")); });
    return candidates;
  };
  EXPECT_EQ(found(13), installed);
  EXPECT_THAT(found(11), ElementsAre(installed[1]));
  EXPECT_THAT(nvrtc_candidates(12), testing::Contains("libnvrtc.so.12"));
}

TEST(NvrtcSearch, SaysWhatToInstall) {
  const test::Variable chosen("FERRY_NVRTC_LIBRARY", "/absent/libnvrtc.so");
  EXPECT_FAILS(find_nvrtc({90, 12000}), unavailable, "/absent/libnvrtc.so",
               "pip install nvidia-cuda-nvrtc-cu12", "conda install");
  const test::Variable wrong("FERRY_NVRTC_LIBRARY", "libm.so.6");
  EXPECT_FAILS(find_nvrtc({90, 13000}), unavailable, "has no function nvrtcVersion");
}

class WithNvrtc : public testing::Test {
 protected:
  void SetUp() override {
    try {
      nvrtc = find_nvrtc({80, newest_driver});
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  static Binary compile(const source::Unit& unit, const std::vector<std::string>& requests = {},
                        int capability = 80) {
    const TemporaryFolder scratch;
    return Compiler({capability, newest_driver})
        .compile({unit.name(), unit.text(), unit.write_headers(scratch), {}, requests});
  }

  static source::Unit unit(std::string_view text, const std::vector<std::string>& defines = {}) {
    return {text, "user.cu", {}, {}, defines};
  }

  static std::vector<std::string> signatures(const Binary& binary) {
    std::vector<std::string> texts;
    for (const Signature& kernel : binary.kernels) texts.push_back(to_string(kernel));
    return texts;
  }

  Nvrtc nvrtc;
};

TEST_F(WithNvrtc, LeavesAWholeProgramToNvccOrSaysThatItNeedsIt) {
  const source::Unit program = unit(R"(
      #include <vector>
      template <class T> __global__ void fill(T* out, T value) { *out = value; }
      static __global__ void count(int* out) { ++*out; }
      int main() { count<<<1, 1>>>(std::vector<int>(1).data()); })");
  {
    const test::Variable absent("FERRY_NVCC", "/absent/nvcc");
    EXPECT_FAILS(compile(program), compile, "a whole program needs nvcc");
  }
  if (nvcc_candidates(nvrtc.path).empty()) GTEST_SKIP() << "there is no nvcc";
  const Binary binary = compile(program, {"fill<float>"});
  EXPECT_THAT(signatures(binary), ElementsAre("fill<float>(float*, float)", "count(int*)"));
  for (const Signature& kernel : binary.kernels) EXPECT_SAYS(binary.code, ".text." + kernel.symbol);
}

TEST_F(WithNvrtc, KnowsAWholeProgramByWhatNvccsPreprocessorMakesOfIt) {
  if (nvcc_candidates(nvrtc.path).empty()) GTEST_SKIP() << "there is no nvcc";
  const test::Scratch headers;
  const test::Variable search("CPATH", headers.path("first") + ":" + headers.path("second"));
  const source::Unit program =
      unit("#include <value.h>\n__global__ void k(int* out) { *out = VALUE; }");
  const auto digest_now = [&] {
    const TemporaryFolder scratch;
    return Compiler({80, newest_driver})
        .digest_preprocessed({program.name(), program.text(), program.write_headers(scratch)});
  };
  headers.write("second/value.h", "#define VALUE 1");
  const Binary binary = compile(program);
  EXPECT_TRUE(binary.may_be_cached);
  EXPECT_EQ(digest_now(), binary.preprocessed);
  headers.write("first/value.h", "#ifdef __CUDA_ARCH__\n#define VALUE 2\n#endif");
  const std::string hidden = digest_now();
  EXPECT_NE(hidden, binary.preprocessed);
  headers.write("first/value.h", "#ifdef __CUDA_ARCH__\n#define VALUE 3\n#endif");
  EXPECT_NE(digest_now(), hidden);
}

TEST_F(WithNvrtc, DescribesEveryKindOfParameter) {
  const Binary binary = compile(unit(R"(
      #include <ferry/kernel.h>
      template <class A, class B> struct Both { A a; B b; };
      struct Opaque;
      enum class Mode : unsigned short {};
      using Real = double;
      __global__ void k(const Real* __restrict__, Both<char, long long>, Opaque*, volatile float4*,
                        Mode, const void*, bool, FERRY_SHARED_ARRAY(int), int**, const float (*)[3]) {})",
                                     {"T=int", "Type=int", "size=4", "value=4"}));
  ASSERT_EQ(binary.kernels.size(), 1U);
  const std::vector<Parameter>& parameters = binary.kernels[0].parameters;
  std::vector<std::string> types;
  for (const Parameter& parameter : parameters)
    types.push_back(to_string(parameter) + " is " + ferry::to_string(parameter.type));
  EXPECT_THAT(types,
              ElementsAre("const double* is float64", "Both<char, long long> is 16-byte struct",
                          "Opaque* is 0-byte struct", "float4* is 16-byte struct", "Mode is uint16",
                          "const void* is 0-byte struct", "bool is bool", "shared int* is int32",
                          "int** is 8-byte struct", "const float [3]* is 12-byte struct"));
  EXPECT_EQ(parameters[3].alignment, 16U);
}

TEST_F(WithNvrtc, FindsEveryKernelThatHasAName) {
  const Binary binary = compile(unit(R"(
      template <class T, int N> __global__ void many(T*) {}
      template __global__ void many<int, 1>(int*);
      namespace a::b { __global__ void nested() {} }
      namespace { __global__ void hidden(int) {} }
      static __global__ void local(char) {}
      extern "C" __global__ void f(float) {}
      __global__ void twin(int) {}
      __global__ void twin(float) {})"),
                                {"many<float,2>"});
  EXPECT_THAT(signatures(binary),
              UnorderedElementsAre("many<int, 1>(int*)", "many<float,2>(float*)", "a::b::nested()",
                                   "hidden(int)", "local(char)", "f(float)"));
  EXPECT_EQ(binary.log.find("ferry"), std::string::npos) << "the probe should draw no warning";
}

TEST_F(WithNvrtc, FollowsRelativeIncludesAndNamesTheUsersLines) {
  const test::Scratch folder;
  const std::string path =
      folder.write("my kernels/k.cu", "#include \"../common/a.h\"\n\nint broken = ;");
  const std::string header = folder.write("common/a.h", "\xEF\xBB\xBF\nno_such_type x;");
  EXPECT_FAILS(compile(source::Unit::from_file(path, {}, {"A"})), compile, header + "(2)",
               path + "(3)");
}

TEST_F(WithNvrtc, GivesADeviceNewerThanItselfPtx) {
  const source::Unit source = unit("__global__ void k() {}");
  EXPECT_THAT(compile(source, {}, 80).code, testing::StartsWith("\177ELF"));
  EXPECT_SAYS(compile(source, {}, 990).code, ".entry");
  EXPECT_FAILS(Compiler({20, newest_driver}), unavailable, "sm_20");
}

std::vector<std::string> tile_defines(const Shape& matrix, std::size_t element_bytes) {
  ops::Problem problem = ops::simplify(matrix, {1, 0}, element_bytes, ops::chunk_bytes);
  problem.in.alignment = problem.out.alignment = ops::sector_bytes;
  DeviceInfo device;
  device.max_shared_bytes = 1 << 16;
  const ops::BlockWork work = best_for_block(problem, device, 256);
  return split(
      tile_defines(problem, work, tile_order(problem, work.tile, problem.out, problem.in, 0), 256),
      ';');
}

TEST_F(WithNvrtc, CompilesFerrysOwnKernelsWithoutAWarning) {
  for (const source::Unit& own :
       {unit(embedded::workloads_cu.text),
        unit(embedded::add_cu.text, {"NUMBER=ferry_u8", "LANES=16"}),
        unit(embedded::registers_cu.text,
             {"IN=uint4", "OUT=uint4", "NUMBER=ferry_u32", "ACROSS=1", "DOWN=1", "TURNS=1"}),
        unit(embedded::tiled_kernel_cu.text, tile_defines({4096, 4096}, 4)),
        unit(embedded::tiled_kernel_cu.text, tile_defines({4095, 4097}, 1))}) {
    const Binary binary = compile(own);
    EXPECT_FALSE(binary.kernels.empty());
    EXPECT_EQ(binary.log, "");
  }
}

TEST_F(WithNvrtc, AsksForAPrefetchOnlyOfAReleaseThatHasIt) {
  const auto ptx_as_of = [](int major, int minor) {
    const std::string text = fmt::format(
        "#undef __CUDACC_VER_MAJOR__\n#define __CUDACC_VER_MAJOR__ {}\n"
        "#undef __CUDACC_VER_MINOR__\n#define __CUDACC_VER_MINOR__ {}\n{}",
        major, minor, embedded::tiled_kernel_cu.text);
    return compile(unit(text, tile_defines({4096, 4096}, 4)), {}, 990).code;
  };
  EXPECT_SAYS(ptx_as_of(11, 3), "cp.async.cg.shared.global [");
  EXPECT_SAYS(ptx_as_of(11, 4), "cp.async.cg.shared.global.L2::128B [");
  EXPECT_SAYS(ptx_as_of(12, 0), "cp.async.cg.shared.global.L2::128B [");
}

}  // namespace
}  // namespace ferry::backend::cuda
