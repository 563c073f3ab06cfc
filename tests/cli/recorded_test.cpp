// Each tests/programs/NAME[.ARGUMENT].expected is what NAME.cu printed on a real GPU.
#include <algorithm>
#include <ferry/ferry.hpp>
#include <filesystem>
#include <fstream>
#include <sstream>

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
  static std::string recording() {
    std::ifstream file(recorded_folder / (GetParam() + ".expected"));
    return {std::istreambuf_iterator(file), {}};
  }

  static void expect_recording(const test::Finished& finished) {
    EXPECT_EQ(finished.out, recording()) << finished.err;
    EXPECT_EQ(finished.status, 0);
  }

  /// Those of a line "// nvcc flags: ...", and then `more`.
  test::Words with_flags(const test::Words& more) const {
    constexpr std::string_view mark = "// nvcc flags: ";
    test::Words words{source};
    std::ifstream file(source);
    for (std::string line; std::getline(file, line);) {
      std::istringstream flags(line.starts_with(mark) ? line.substr(mark.size()) : "");
      for (std::string flag; flags >> flag;) words.push_back(flag);
    }
    words.insert(words.end(), more.begin(), more.end());
    return words;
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
  expect_recording(project.run(with_flags({"--timeout", "300", "--", argument})));
}

TEST_P(Recorded, IsTheSameWithOneThreadAndNoVectorExtensions) {
  const test::Variable one("FERRY_THREADS", "1");
  expect_recording(project.run(with_flags({"-march=x86-64", "--timeout", "120", "--", argument})));
}

TEST_P(Recorded, IsTheSameWithAvx2Alone) {
  if (!test::has_processor_flag("avx512vl"))
    GTEST_SKIP() << "this processor has no wider vectors to do without";
  expect_recording(
      project.run(with_flags({"-march=x86-64-v3", "--timeout", "120", "--", argument})));
}

TEST_P(Recorded, IsTheSameInACheckedBuild) {
  // The checker stops a kernel's faults and refuses bad calls in its own way.
  if (GetParam().starts_with("faults") || GetParam().ends_with("errors"))
    GTEST_SKIP() << "this program has faults";
  if (GetParam() == "expressions" || GetParam() == "intrinsics")
    GTEST_SKIP() << "this program divides integers by zero, at which the checker stops a kernel";
  const test::Ran ran = project.check(with_flags({"--timeout", "120", "--", argument}));
  EXPECT_EQ(ran.out, recording()) << ran.err;
}

TEST_P(Recorded, IsStillWhatAGpuPrints) {
  const std::string nvcc = test::on_path("nvcc");
  const std::vector<ferry::DeviceInfo> devices = ferry::list_devices().devices;
  if (nvcc.empty() || std::ranges::count(devices, "cuda", &ferry::DeviceInfo::backend) == 0)
    GTEST_SKIP() << "this needs nvcc and a CUDA device";
  const test::Finished built =
      project.execute(nvcc, with_flags({"-arch=native", "-rdc=true", "--extended-lambda"}));
  ASSERT_EQ(built.status, 0) << built.err;
  expect_recording(project.execute(project.path("a.out"), {argument}));
}

}  // namespace
