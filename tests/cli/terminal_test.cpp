// What only a person at a terminal gets: help, completion, colour and progress.
#include "cli/project.hpp"

namespace {

using testing::HasSubstr;
using testing::Not;

class Terminal : public testing::Test, protected test::Project {
 protected:
  /// All that the terminal shows.
  std::string typed(const std::string& arguments) const {
    const test::Variable command("FERRY", test::path_of("ferry"));
    const test::Variable terminal("TERM", "xterm");
    return execute(test::on_path("script"), {"-qec", "\"$FERRY\" " + arguments, "/dev/null"}).out;
  }

  std::string completions(const std::string& words) const {
    const std::string script =
        R"sh(eval "$("$0" completion bash)"; COMP_WORDS=(ferry )sh" + words +
        "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _ferry; echo -n ${COMPREPLY[*]}";
    return execute("/bin/bash", {"-c", script, test::path_of("ferry")}).out;
  }
};

TEST_F(Terminal, HasAnExampleForEachCommand) {
  std::istringstream commands(completions("''"));
  int count = 0;
  for (std::string name; commands >> name && !name.starts_with('-'); ++count)
    EXPECT_SAYS(execute("ferry", {name, "--help"}).out, "Example: ", "ferry " + name);
  EXPECT_EQ(count, 12);
}

TEST_F(Terminal, CompletesCommandsOptionsAndDevices) {
  EXPECT_EQ(completions("comp"), "compare completion");
  EXPECT_EQ(completions("check --su"), "--suppress");
  EXPECT_EQ(completions("launch k.cu --against s"), "sim");
  EXPECT_EQ(completions("run ma"), "");  // The shell then offers files.
}

TEST_F(Terminal, HasColourUnlessToldNotTo) {
  write("got", "aaaa");
  write("want", "abcd");
  const std::string job = "compare got want --type uint8";
  const test::Variable allowed("NO_COLOR", "");
  EXPECT_SAYS(typed(job), "\033[1mcause:\033[0m");
  EXPECT_THAT(typed(job + " | cat"), testing::AllOf(HasSubstr("cause:"), Not(HasSubstr("\033"))));
  const test::Variable forbidden("NO_COLOR", "1");
  EXPECT_THAT(typed(job), testing::AllOf(HasSubstr("cause:"), Not(HasSubstr("\033"))));
}

TEST_F(Terminal, LeavesAQuotedSourceUncoloured) {
  if (!test::sanitizer_libraries().empty()) GTEST_SKIP() << "the command links no sanitizer";
  write("main.cu",
        "__global__ void k(int* a) { a[1] = 1; } // an error: a cause: FAILED\n"
        "int main() { int* a; cudaMalloc(&a, 4); k<<<1, 1>>>(a); }");
  const test::Variable allowed("NO_COLOR", "");
  EXPECT_SAYS(typed("check main.cu"), "main.cu:1: \033[1;31merror:\033[0m",
              "// an error: a cause: FAILED");
}

TEST_F(Terminal, ShowsProgressOnLongWork) {
  write("k.cu", "__global__ void k(int n) { while (*(volatile int*)&n) {} }");
  EXPECT_SAYS(typed("launch k.cu n=1 --grid 1 --block 1 --device cpu --timeout 4"), "s, still ");
}

}  // namespace
