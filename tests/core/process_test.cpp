#include "core/process.hpp"

#include <csignal>

#include "support/expect.hpp"

namespace ferry {
namespace {

ToolResult shell(const std::string& script) { return run_tool({"/bin/sh", "-c", script}); }

TEST(RunTool, PassesWordsAsTheyAre) {
  EXPECT_EQ(run_tool({find_program("printf"), "[%s]", "a b", "$(false)", "", "*"}).output,
            "[a b][$(false)][][*]");
}

TEST(RunTool, GoesByTheStatusThoughTheApplicationIgnoresItsChildren) {
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  EXPECT_TRUE(shell("echo error >&2").succeeded);
  EXPECT_FALSE(shell("exit 255").succeeded);
  EXPECT_FAILS(shell("kill -KILL $$"), system, "ended by signal 9");
  EXPECT_FAILS(run_tool({"/absent/tool"}), system, "cannot run /absent/tool");
  std::signal(SIGCHLD, before);
}

TEST(RunFilter, KeepsTheProductApartAndWithinItsLimit) {
  const FilterResult result =
      run_filter({"/bin/sh", "-c", "echo 123; echo note >&2"}, {}, 4).value_or(FilterResult{});
  EXPECT_EQ(result.product, "123\n");
  EXPECT_EQ(result.messages, "note\n");
  EXPECT_FALSE(run_filter({find_program("yes")}, {}, 100'000));
}

}  // namespace
}  // namespace ferry
