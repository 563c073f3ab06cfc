// The manual's examples run, and print what it shows.
#include "cli/docs/reader.hpp"

namespace {

class Manual : public testing::Test, protected test::Reader {
 protected:
  void follow_page(const char* page) {
    SCOPED_TRACE(page);
    EXPECT_THAT(test::blocks_in(page, "console"), testing::Not(testing::IsEmpty()));
    follow(test::text_of(page));
  }
};

TEST_F(Manual, ShowsWhatTheCommandPrints) {
  const test::Variable device("FERRY_DEVICE", "cpu");
  for (const char* const page : {"README.md", "README.zh-CN.md", "docs/check.md", "docs/launch.md"})
    follow_page(page);
}

TEST_F(Manual, NamesExamplesThatSucceed) {
  const test::Words programs =
      test::find_all(test::text_of("README.md"), R"(`build/bin/(example_\w+)`)");
  EXPECT_GE(programs.size(), 5U);
  for (const std::string& program : programs)
    EXPECT_EQ(type("FERRY_DEVICE=cpu " + program).status, 0) << program;
}

TEST_F(Manual, HasAProgramThatRuns) {
  const std::string program = test::blocks_in("README.md", "cpp").at(0);
  EXPECT_EQ(test::blocks_in("README.zh-CN.md", "cpp"), test::Words{program});
  write("ferry/main.cpp", program);
  const test::Variable library("LIB", test::path_of("../lib"));
  EXPECT_EQ(type("c++ -std=c++20 -Wall -Werror main.cpp -I'" SOURCE_DIR
                 "/include' -L\"$LIB\" -Wl,-rpath,\"$LIB\" -lferry && FERRY_DEVICE=cpu ./a.out")
                .out,
            "all 4 elements match\n");
}

TEST_F(Manual, Tutorial) { follow_page("docs/tutorial.md"); }

TEST_F(Manual, GuideToCi) {
  follow_page("docs/guides/ci.md");
  // The workflow cannot run here, but its main step is the commands that the guide has run.
  const std::string workflow = test::blocks_in("docs/guides/ci.md", "yaml").at(0);
  EXPECT_THAT(test::text_of("examples/cuda_project/workflow.yml"), testing::EndsWith(workflow));
  const test::Words steps = test::find_all(workflow, R"(\n {10}([^\n]+))");
  EXPECT_EQ(steps.size(), 3U);
  for (const std::string& step : steps)
    EXPECT_SAYS(test::text_of("docs/guides/ci.md"), "$ " + step + "\n");
}

TEST_F(Manual, GuideToPython) {
  const std::filesystem::path python = PYTHON_PROGRAM;
  if (python.empty()) GTEST_SKIP() << "this build has no Python package";
  const test::Variable programs("PATH", python.parent_path().string() + ":" + std::getenv("PATH"));
  const test::Variable package("PYTHONPATH", BUILD_DIR "/python");
  const test::Variable plugin("PYTEST_PLUGINS", "ferry._pytest_plugin");
  const test::Variable device("FERRY_DEVICE", "sim");
  follow_page("docs/guides/python.md");
}

TEST_F(Manual, GuideToGdb) {
  if (test::on_path("gdb").empty()) GTEST_SKIP() << "gdb is not installed";
  follow_page("docs/guides/gdb.md");
}

TEST_F(Manual, GuideToCpp) {
  ASSERT_EQ(type("cmake --install '" BUILD_DIR "' --prefix ../prefix").status, 0);
  const test::Variable prefix("CMAKE_PREFIX_PATH", path("prefix"));
  follow_page("docs/guides/cpp.md");
}

TEST_F(Manual, GuideToBoards) { follow_page("docs/guides/boards.md"); }

/// The parameter is a heading of docs/findings.md, under which each kind has a section.
class ManualOfFindings : public testing::TestWithParam<std::string> {};

TEST_P(ManualOfFindings, HasFaultsThatAreFoundAndFixesThatAreClean) {
  const std::string page = test::text_of("docs/findings.md");
  const std::size_t start = page.find("\n## " + GetParam() + "\n");
  const std::string part = page.substr(start, page.find("\n## ", start + 1) - start);
  const test::Words kinds = test::find_all(part, R"(\n### ([a-z-]+))");
  EXPECT_GE(kinds.size(), 2U);
  for (const std::string& kind : kinds) {
    SCOPED_TRACE(kind);
    const std::size_t at = part.find("\n### " + kind + "\n");
    test::Reader reader;
    reader.follow(part.substr(at, part.find("\n### ", at + 1) - at));
    const test::Finished fixed = reader.type(std::string(reader.last_command()));
    EXPECT_EQ(fixed.status, 0);
    EXPECT_THAT(fixed.out, testing::EndsWith("ferry: no errors\n"));
  }
}

INSTANTIATE_TEST_SUITE_P(Severity, ManualOfFindings,
                         testing::Values("Errors", "Warnings", "Advice"),
                         [](const auto& each) { return each.param; });

}  // namespace
