// No finding is lost, whichever process makes it and however that process ends.
#include <filesystem>

#include "cli/project.hpp"

namespace {

using nlohmann::json;
using test::Ran;
using test::Words;
using testing::HasSubstr;
using testing::Not;

/// The parameter says whether `ferry check` runs the program, or it runs by itself.
class Endings : public testing::TestWithParam<bool>, protected test::Project {
 protected:
  Endings() {
    std::filesystem::copy(SOURCE_DIR "/tests/faults/endings/endings.cu", path("endings.cu"));
    if (!GetParam()) cc({"--check", "endings.cu", "-o", "endings"});
  }

  /// `pipeline` follows the command, in bash.
  Ran take(const std::string& steps, const std::string& pipeline = "") const {
    const Words libraries = test::sanitizer_libraries();
    const std::string command = GetParam() ? R"("$0" check endings.cu $1 --json report.json -- )"
                                           : "FERRY_REPORT=report.json ./endings ";
    const test::Finished finished =
        execute("/bin/bash", {"-c", command + steps + pipeline + "; exit $PIPESTATUS",
                              test::path_of("ferry"), libraries.empty() ? "" : libraries.front()});
    return {finished, json::parse(read("report.json"))};
  }

  void expect_only(const std::string& kind, const std::string& steps) const {
    const Ran ran = take(steps);
    SCOPED_TRACE(steps + "\n" + ran.err);
    EXPECT_EQ(ran.status, 1);
    EXPECT_SAYS(ran.err, "error: " + kind);
    ASSERT_EQ(ran.report["findings"].size(), 1U);
    EXPECT_EQ(ran.report["findings"][0]["kind"], kind);
    EXPECT_EQ(ran.report["findings"][0]["count"], 1);
  }

  void expect_no_verdict(const std::string& reason, const std::string& steps) const {
    const Ran ran = take(steps);
    SCOPED_TRACE(steps);
    EXPECT_EQ(ran.status, 2);
    EXPECT_SAYS(ran.err, "findings may be missing", reason);
    EXPECT_THAT(ran.err, Not(HasSubstr("no errors")));
    EXPECT_EQ(ran.report["complete"], false);
  }
};

INSTANTIATE_TEST_SUITE_P(, Endings, testing::Bool(), [](const auto& is_under_ferry) {
  return is_under_ferry.param ? "check" : "alone";
});

/// A program that clears its environment would lose the sanitizer's options.
const bool can_exec_self = test::sanitizer_libraries().empty();

TEST_P(Endings, KeepAFindingOfAnyProcess) {
  for (const char* steps : {"fork overrun", "fork fork overrun", "fork overrun _exit",
                            "fork overrun kill", "fork overrun exec-true", "overrun idle-child",
                            "overrun _exit", "overrun exec-true", "exec-absent overrun"})
    expect_only("out-of-bounds", steps);
  if (!can_exec_self) return;
  for (const char* steps : {"fork exec-self overrun", "overrun fork exec-self sound"})
    expect_only("out-of-bounds", steps);
}

TEST_P(Endings, SayThatAChildHasNoDeviceIfItsParentHadUsedOne) {
  EXPECT_SAYS(take("sound fork overrun").err, "error: bad-launch", "fork");
}

TEST_P(Endings, GiveTheVerdictsThatWereOpen) {
  for (const char* steps : {"gaps _exit", "gaps _Exit", "gaps quick_exit", "gaps exec-true",
                            "gaps idle-child", "fork gaps", "fork gaps _exit"})
    expect_only("unwritten-output", steps);
}

TEST_P(Endings, InventNothing) {
  for (const char* steps : {"fork sound", "fork sound kill", "allocate idle-child free",
                            "allocate _exit", "sound exec-true"}) {
    const Ran ran = take(steps);
    EXPECT_EQ(ran.status, 0) << steps;
    EXPECT_EQ(ran.err, GetParam() ? "ferry: no errors\n" : "") << steps;
    EXPECT_EQ(ran.report["complete"], true) << steps;
  }
}

TEST_P(Endings, SayWhenFindingsMayBeMissing) {
  expect_no_verdict("was killed", "fork gaps kill");
  const Ran unwritten = take("fork no-writing overrun");
  EXPECT_EQ(unwritten.status, 2);
  EXPECT_SAYS(unwritten.err, "could not record them: File too large");
}

TEST_P(Endings, FindWhatComesAfterTheOutputIsClosed) {
  const Ran ran = take("chatter overrun", " 2>&1 | head -c 1");
  EXPECT_EQ(ran.status, 1);
  EXPECT_EQ(ran.report["errors"], 1);
}

TEST_P(Endings, WaitAWhileForAProcessThatOutlivesTheProgram) {
  expect_only("out-of-bounds", "detach sleep overrun");
  expect_no_verdict("still running", "detach linger");
}

TEST_P(Endings, KeepAFindingOfAProgramThatStartsItselfByItsName) {
  expect_only("out-of-bounds", "fork exec-by-name overrun");
}

using UnderCheck = Endings;
INSTANTIATE_TEST_SUITE_P(, UnderCheck, testing::Values(true));

TEST_P(UnderCheck, AStatusOfTheProgramsOwnIsCalledSo) {
  const Ran ran = take("sound exit-3");
  EXPECT_EQ(ran.status, 3);
  EXPECT_EQ(ran.err, "ferry: no errors, but the program itself exited with status 3\n");
}

TEST_P(UnderCheck, AChildWithoutChecksIsNamed) {
  ASSERT_EQ(cc({"endings.cu", "-o", "plain"}).status, 0);
  const Ran ran = check_source(R"(int main() { return system("./plain overrun"); })");
  EXPECT_SAYS(ran.err, "no errors; faults not looked for", "built without checks");
  EXPECT_EQ(ran.report["skipped"].at(0)["check"], "all");
}

}  // namespace
