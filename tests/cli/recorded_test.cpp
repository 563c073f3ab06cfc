// Each tests/programs/NAME[.ARGUMENT].expected is what NAME.cu printed on a real GPU.
#include <algorithm>
#include <ferry/ferry.hpp>
#include <filesystem>
#include <fstream>

#include "cli/project.hpp"

namespace {

namespace fs = std::filesystem;

const fs::path recorded_folder = SOURCE_DIR "/tests/programs";

std::vector<std::string> recordings() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(recorded_folder)) {
    const fs::path& file = entry.path();
    if (file.extension() == ".expected") names.push_back(file.stem());
  }
  std::ranges::sort(names);
  return names;
}

class Recorded : public testing::TestWithParam<std::string> {
 protected:
  static void expect_recording(const test::Finished& finished) {
    std::ifstream file(recorded_folder / (GetParam() + ".expected"));
    EXPECT_EQ(finished.out, std::string(std::istreambuf_iterator(file), {})) << finished.err;
    EXPECT_EQ(finished.status, 0);
  }

  const test::Project project;
  const std::string source = (recorded_folder / GetParam()).replace_extension("cu");
  const std::string argument = GetParam().substr(GetParam().find('.') + 1);
};

INSTANTIATE_TEST_SUITE_P(, Recorded, testing::ValuesIn(recordings()), [](const auto& recording) {
  std::string name = recording.param;
  std::ranges::replace(name, '.', '_');
  return name;
});

TEST_P(Recorded, IsWhatFerryPrints) {
  expect_recording(project.run({source, "--timeout", "60", "--", argument}));
}

TEST_P(Recorded, IsWhatFerryPrintsWithClangAndOneThread) {
  const std::string clang = test::on_path("clang++-16");
  if (clang.empty()) GTEST_SKIP() << "there is no clang++-16";
  if (!test::sanitizer_libraries().empty())
    GTEST_SKIP() << "the first test has sanitized the runtime";
  const test::Variable one("FERRY_THREADS", "1");
  expect_recording(project.run({source, "-ccbin", clang, "--timeout", "60", "--", argument}));
}

TEST_P(Recorded, IsStillWhatAGpuPrints) {
  const std::string nvcc = test::on_path("nvcc");
  const std::vector<ferry::DeviceInfo> devices = ferry::list_devices().devices;
  if (nvcc.empty() || std::ranges::count(devices, "cuda", &ferry::DeviceInfo::backend) == 0)
    GTEST_SKIP() << "this needs nvcc and a CUDA device";
  const test::Finished built =
      project.execute(nvcc, {source, "-arch=native", "-rdc=true", "--extended-lambda"});
  ASSERT_EQ(built.status, 0) << built.err;
  expect_recording(project.execute(project.path("a.out"), {argument}));
}

}  // namespace
