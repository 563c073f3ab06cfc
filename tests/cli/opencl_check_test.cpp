// What ferry check makes of the ways in which an OpenCL program's host side moves data.
#include <filesystem>
#include <sstream>

#include "cli/project.hpp"

namespace {

using test::Ran;

class OpenclHost : public testing::Test, protected test::Project {
 protected:
  void SetUp() override {
    if (test::on_path("oclgrind").empty()) GTEST_SKIP() << "Oclgrind is not installed";
    if (!test::sanitizer_libraries().empty())
      GTEST_SKIP() << "Oclgrind cannot be loaded before the sanitizer";
    std::filesystem::copy(SOURCE_DIR "/tests/faults/opencl/hosts.c", path("hosts.c"));
  }

  Ran take(const std::string& steps) const {
    test::Words arguments{"hosts.c", "--"};
    std::istringstream words(steps);
    for (std::string word; words >> word;) arguments.push_back(word);
    return check(arguments);
  }

  void expect_clean(const std::string& steps) const {
    EXPECT_EQ(take(steps).err, "ferry: no errors\n") << steps;
  }

  void expect_only(const std::string& kind, const std::string& steps) const {
    const Ran ran = take(steps);
    ASSERT_EQ(ran.report["findings"].size(), 1U) << steps << "\n" << ran.err;
    EXPECT_EQ(ran.report["findings"][0]["kind"], kind) << steps;
  }
};

TEST_F(OpenclHost, SetsJustTheBytesThatItStores) {
  for (const std::string way :
       {"fill", "wrap", "map", "first-half second-half", "upload first-half"})
    expect_clean("twice " + way + " launch finish");
  for (const std::string way : {"fill-out", "first-half", "second-half"})
    expect_only("uninitialized-read", "twice " + way + " launch finish");
  expect_only("uninitialized-read", "literal launch finish");
}

TEST_F(OpenclHost, LosesACheckOnlyOnceAKernelDoesWhatOclgrindCannotFollow) {
  for (const auto& [kernel, reason] : {std::pair{"joined upload", "made a vector"},
                                       {"sine upload", "sincos"},
                                       {"pixel image", "read an image"}}) {
    const Ran ran = take(kernel + std::string(" launch finish"));
    EXPECT_EQ(ran.status, 0);
    EXPECT_SAYS(ran.err, "no errors; uninitialized-read not looked for", reason);
    EXPECT_EQ(ran.report["skipped"].at(0)["check"], "uninitialized-read");
  }
}

TEST_F(OpenclHost, HasToWaitForANonBlockingTransfer) {
  for (const char* steps : {"twice upload launch start-read use finish",
                            "twice upload launch start-read flush use finish",
                            "twice start-upload change launch finish"})
    expect_only("race", steps);
  expect_clean("twice start-upload launch start-read wait use change");
  expect_clean("twice start-upload launch start-read finish use change");
}

TEST_F(OpenclHost, IsToldOfWhatOclgrindDidNotSee) {
  EXPECT_SAYS(take("twice launch").err, "never waited for");
  const Ran silenced = take("twice silence launch finish");
  EXPECT_EQ(silenced.status, 2);
  EXPECT_SAYS(silenced.err, "redirected standard error");
  ASSERT_EQ(cc({"--check", "hosts.c", "-o", "alone"}).status, 0);
  EXPECT_SAYS(execute(path("alone"), {"twice", "upload", "launch", "finish"}).err,
              "Oclgrind did not run them");
}

}  // namespace
