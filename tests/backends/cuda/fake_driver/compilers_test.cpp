// Which NVRTC and which nvcc a GPU gets, and what its owner is told when none will do. A fake
// compiler's log says what it compiled for, and which release it is.
#include <fmt/core.h>

#include <filesystem>

#include "backends/cuda/fake_driver/fixture.hpp"
#include "backends/cuda/target.hpp"

namespace ferry {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view whole_program = "int main() {}";

class CudaCompilers : public test::OnFakeCuda {
 protected:
  // The toolkit and the wheels come before whatever the machine itself has.
  CudaCompilers() {
    set("CUDA_HOME", root.path("toolkit"));
    set("VIRTUAL_ENV", root.path("venv"));
    set("PATH", root.path("first") + ":" + root.path("second"));
    set("FERRY_CACHE_DIR", root.path("cache"));
    for (const char* const name :
         {"CUDA_PATH", "CONDA_PREFIX", "FERRY_NVRTC_LIBRARY", "FERRY_NVCC"})
      set(name, "");
  }

  /// Returns the path under which Ferry looks for it.
  std::string install_nvrtc(const std::string& folder, int major, int minor) const {
    namespace fs = std::filesystem;
    const fs::path file = root.path(fmt::format("{}/libnvrtc.so.{}.{}", folder, major, minor));
    const fs::path soname =
        file.parent_path() / fmt::format("libnvrtc.so.{}{}", major, major == 11 ? ".2" : "");
    fs::create_directories(file.parent_path());
    fs::copy_file(FAKE_NVRTC, file);
    if (soname != file) fs::create_symlink(file, soname);
    return soname;
  }

  /// `architectures` are the numbers, with spaces between.
  std::string install_nvcc(const std::string& folder, int major, int minor,
                           std::string_view architectures) const {
    const std::string path =
        root.write(folder + "/nvcc", fmt::format(R"(#!/bin/sh
      for word; do
        case $last in -o) output=$word;; -MF) echo 'source.ptx:' >"$word";; esac
        case $word in
          --version) echo 'Cuda compilation tools, release {0}.{1}, V{0}.{1}.1'; exit;;
          --list-gpu-arch) printf 'compute_%s\n' {2}; exit;;
          -arch=*) code="${{word#*=}} by CUDA {3}";;
        esac
        last=$word
      done
      echo "$code" >"$output"
      echo "nvcc: $code")",
                                                 major, minor, architectures,
                                                 backend::cuda::version_of(major, minor)));
    permissions(std::filesystem::path(path), std::filesystem::perms::owner_all);
    return path;
  }

  static std::string log_of(std::string_view source = "", const char* id = "cuda:0") {
    return Device::open(id).compile(source).log();
  }

  static std::string advice_on(std::string_view source = "") {
    try {
      return "it compiled: " + log_of(source);
    } catch (const Error& error) {
      return error.details().advice;
    }
  }

  const test::Scratch root;
  const std::string wheels = "venv/lib/python3.12/site-packages/nvidia/";
};

TEST_F(CudaCompilers, EachGpuGetsTheFirstNvrtcThatCompilesForIt) {
  install_nvrtc("toolkit/lib64", 13, 0);
  install_nvrtc(wheels + "cuda_nvrtc/lib", 12, 9);
  install_nvrtc(wheels + "cuda_nvrtc/lib", 11, 8);
  set("FAKE_CUDA_GPUS", "61,70,75,35,130");
  EXPECT_EQ(log_of("", "cuda:0"), "sm_61 by CUDA 12090");
  EXPECT_EQ(log_of("", "cuda:1"), "sm_70 by CUDA 12090");
  EXPECT_EQ(log_of("", "cuda:2"), "sm_75 by CUDA 13000");
  EXPECT_EQ(log_of("", "cuda:3"), "sm_35 by CUDA 11080");
  EXPECT_EQ(log_of("", "cuda:4"), "compute_120 by CUDA 13000");
}

TEST_F(CudaCompilers, ADriverGetsNoCodeThatIsTooNewForIt) {
  const std::string newest = install_nvrtc("toolkit/lib64", 13, 0);
  install_nvrtc("toolkit/lib64", 12, 9);
  install_nvrtc(wheels + "cuda_nvrtc/lib", 12, 1);
  set("FAKE_CUDA_VERSION", "12020");
  set("FAKE_CUDA_GPUS", "86,87");
  EXPECT_EQ(log_of("", "cuda:0"), "sm_86 by CUDA 12090");
  EXPECT_EQ(log_of("", "cuda:1"), "compute_86 by CUDA 12010");
  set("FERRY_NVRTC_LIBRARY", newest);
  EXPECT_FAILS(log_of(), unavailable, "is of CUDA 13.0", "too new for the driver's CUDA 12.2");
}

TEST_F(CudaCompilers, TheOwnerOfAnOldGpuIsToldToInstallWhatCompilesForIt) {
  set("FAKE_CUDA_GPUS", "61");
  set("FERRY_NVRTC_LIBRARY", install_nvrtc("toolkit/lib64", 13, 0));
  EXPECT_FAILS(log_of(), unavailable, "libnvrtc.so.13.0", "no longer compiles for sm_61",
               "CUDA 12 is the last for sm_61");
  set("FERRY_NVRTC_LIBRARY", "/absent/libnvrtc.so");
  EXPECT_SAYS(advice_on(), "pip install nvidia-cuda-nvrtc-cu12 nvidia-cuda-runtime-cu12");
  EXPECT_THAT(advice_on(), Not(HasSubstr("13")));
  set("FAKE_CUDA_GPUS", "75");
  EXPECT_SAYS(advice_on(), R"(pip install "nvidia-cuda-nvrtc==13.*" "nvidia-cuda-runtime==13.*")");
  set("FAKE_CUDA_VERSION", "11040");
  EXPECT_SAYS(advice_on(), "nvidia-cuda-nvrtc-cu11");
  set("FAKE_CUDA_GPUS", "30");
  EXPECT_SAYS(advice_on(), "needs sm_35");
  EXPECT_THAT(advice_on(), Not(HasSubstr("install")));
}

TEST_F(CudaCompilers, AHeaderOfCudasIsMissingUntilItsWheelIsInstalled) {
  install_nvrtc(wheels + "cuda_nvrtc/lib", 12, 9);
  for (const auto& [header, package] : {std::pair{"cuda_fp16.h", "runtime"},
                                        {"cuda/std/type_traits", "cccl"},
                                        {"crt/mma.h", "nvcc"}}) {
    const std::string source = fmt::format("#include <{}>", header);
    EXPECT_SAYS(advice_on(source), header, "pip install",
                fmt::format("nvidia-cuda-{}-cu12", package));
    EXPECT_THAT(advice_on(source), Not(HasSubstr("whole program")));
    root.write(fmt::format("{}cuda_{}/include/{}", wheels, package, header), "");
    EXPECT_EQ(log_of(source), "sm_90 by CUDA 12090");
  }
}

TEST_F(CudaCompilers, OnlyAWholeProgramIsSaidToNeedNvcc) {
  install_nvrtc("toolkit/lib64", 13, 0);
  EXPECT_SAYS(advice_on(whole_program), "a whole program needs nvcc", "none beside NVRTC");
  EXPECT_SAYS(advice_on("#include <vector>"), "a whole program needs nvcc");
  EXPECT_SAYS(advice_on("#include <cuda_utils.h>"), "add the folder of cuda_utils.h");
  EXPECT_SAYS(advice_on("#include <cuda_bf16.h>"), R"("nvidia-cuda-runtime==13.*")");
}

TEST_F(CudaCompilers, AWholeProgramGetsTheFirstNvccThatSuitsTheGpuAndTheDriver) {
  install_nvrtc("toolkit/lib64", 12, 4);
  set("FAKE_CUDA_VERSION", "12040");
  install_nvcc("toolkit/bin", 13, 0, "75 80 90");
  install_nvcc("first", 10, 2, "");
  EXPECT_SAYS(advice_on(whole_program), "toolkit/bin/nvcc is of CUDA 13.0", "too new",
              "first/nvcc is of CUDA 10.2", "11.2 or later", "the nvcc of CUDA 12");
  // It is older than NVRTC, and does not know this GPU.
  install_nvcc("second", 11, 5, "61 80 86");
  EXPECT_EQ(log_of(whole_program), "nvcc: compute_86 by CUDA 11050");

  set("FAKE_CUDA_VERSION", "13000");
  EXPECT_EQ(log_of(whole_program), "nvcc: sm_90 by CUDA 13000");
  set("FAKE_CUDA_GPUS", "61");
  EXPECT_EQ(log_of(whole_program), "nvcc: sm_61 by CUDA 11050");
  set("FERRY_NVCC", root.path("toolkit/bin/nvcc"));
  EXPECT_SAYS(advice_on(whole_program), "no longer compiles for sm_61");
}

TEST_F(CudaCompilers, TheCacheServesOnlyWhatTheSameCompilersMade) {
  install_nvrtc(wheels + "cuda_nvrtc/lib", 12, 9);
  install_nvcc("second", 12, 1, "90");
  EXPECT_FALSE(Device::open("cuda").compile(whole_program).from_cache());
  EXPECT_TRUE(Device::open("cuda").compile(whole_program).from_cache());
  install_nvcc("first", 12, 9, "90");
  EXPECT_EQ(log_of(whole_program), "nvcc: sm_90 by CUDA 12090");
  EXPECT_EQ(log_of(), "sm_90 by CUDA 12090");
  install_nvrtc("toolkit/lib64", 13, 0);
  EXPECT_EQ(log_of(), "sm_90 by CUDA 13000");
}

}  // namespace
}  // namespace ferry
