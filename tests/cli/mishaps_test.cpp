// What the command does when the machine, or the person at it, gets in the way.
#include <filesystem>

#include "cli/project.hpp"

namespace {

class Mishaps : public testing::Test, protected test::Project {
 protected:
  Mishaps() {
    write("k.cu", "__global__ void k(int* out, int n) { while (*(volatile int*)&n) {} *out = 7; }");
    write("main.cu", R"(
        #include "k.cu"
        int main(int argc, char**) {
          int* out;
          cudaMalloc(&out, 4);
          k<<<1, 1>>>(out, argc - 1);
          return cudaFree(out);
        })");
  }

  /// In bash, where $ferry is the command, and $flags what a program needs to be linked.
  test::Finished shell(const std::string& script) const {
    const test::Words libraries = test::sanitizer_libraries();
    return execute("/bin/bash", {"-c", "ferry=$0 flags=$1; " + script, test::path_of("ferry"),
                                 libraries.empty() ? "" : libraries.front()});
  }

  const test::Scratch temporary;
  const test::Variable chosen{"TMPDIR", temporary.path("")};
};

TEST_F(Mishaps, AnInterruptLeavesNoProcessAndNoFile) {
  // A stand-in for a compiler that takes long.
  std::filesystem::permissions(write("slow++", "#!/bin/sh\nsleep 60\n"),
                               std::filesystem::perms::all);
  for (const std::string job :
       {"run main.cu $flags -- forever", "check main.cu $flags -- forever",
        "launch k.cu out=out:1 n=1 --device cpu --save out=out.npy", "run main.cu -ccbin ./slow++",
        "cc main.cu -ccbin ./slow++", "selftest --device cpu"}) {
    const bool is_slow_to_compile = job.starts_with("selftest");
    // Job control gives it a process group, all of which gets the signal, as from a terminal.
    const test::Finished finished = shell(
        std::string("set -m; ") +
        (is_slow_to_compile ? "FERRY_CACHE_MIB=0 FERRY_CXX=./slow++ " : "") + "$ferry " + job +
        " & sleep 1.5; kill -INT -- -$!; wait $!; status=$?; "
        "for i in {1..50}; do pgrep -g $! -r R,S,D >/dev/null || exit $status; sleep 0.1; done; "
        "exit 99");
    EXPECT_EQ(finished.status, 130) << job << "\n" << finished.err;
    EXPECT_THAT(files(), testing::UnorderedElementsAre("k.cu", "main.cu", "slow++")) << job;
    EXPECT_TRUE(std::filesystem::is_empty(temporary.path(""))) << job;
  }
}

TEST_F(Mishaps, AKillLeavesNoCompilerRunning) {
  std::filesystem::permissions(write("slow++", "#!/bin/sh\nsleep 60 & echo $! >>pids; wait\n"),
                               std::filesystem::perms::all);
  const test::Finished finished = shell(
      "$ferry run main.cu -ccbin ./slow++ & until [ -s pids ]; do sleep 0.05; done; kill -KILL $!; "
      "for i in {1..50}; do ps -o stat= -p $(paste -sd, pids) | grep -qv Z || exit 0; sleep 0.1; "
      "done; exit 1");
  EXPECT_EQ(finished.status, 0);
}

TEST_F(Mishaps, AClosedPipeLosesNeitherTheReportNorTheStatus) {
  write("got", "aaaa");
  write("want", "abcd");
  const test::Finished finished = shell(
      "exec 3> >(:); wait $!; $ferry compare got want --type uint8 --json report.json >&3 2>&3");
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(nlohmann::json::parse(read("report.json"))["mismatches"], 3);
}

TEST_F(Mishaps, ABuildThatCannotWriteSaysWhy) {
  std::filesystem::permissions(
      write("full++", "#!/bin/sh\necho 'as: unit.o: No space left on device' >&2; exit 1\n"),
      std::filesystem::perms::all);
  const test::Ran ran = run({"main.cu", "-ccbin", "./full++"});
  EXPECT_EQ(ran.report["outcome"], "tool-error");
  EXPECT_SAYS(ran.err, "No space left on device", "TMPDIR");
}

TEST_F(Mishaps, AProcessThatTheShellAttachedIsLeftToFinish) {
  const test::Finished finished = shell(
      "(exec $ferry launch k.cu out=out:1 n=0 --block 1 --device cpu > >(cat >log; sleep 0.1; echo "
      "end >>log)); for i in {1..50}; do grep -q ^end log && exit; sleep 0.1; done; exit 1");
  EXPECT_EQ(finished.status, 0);
  EXPECT_SAYS(read("log"), "1 block");
}

TEST_F(Mishaps, ProcessesCanFillOneCacheTogether) {
  const test::Variable cache("FERRY_CACHE_DIR", path("cache"));
  const test::Finished finished = shell(
      "go() { $ferry launch k.cu out=out:1 n=0 --block 1 --device cpu --save out=$1 || echo failed "
      ">&2; }; "
      "go a & go b & go c & wait; go d; cat a b c d > all");
  EXPECT_EQ(finished.err, "");
  EXPECT_EQ(read("all"), read("d") + read("d") + read("d") + std::string("\7\0\0\0", 4));
  EXPECT_THAT(files(), testing::Not(testing::Contains(testing::EndsWith(".part"))));
}

TEST_F(Mishaps, AFullDiskIsNamed) {
  for (const std::string job :
       {"devices --json /dev/full", "devices > /dev/full",
        "launch k.cu out=out:1 n=0 --block 1 --device cpu --save out=/dev/full"}) {
    const test::Finished finished = shell("$ferry " + job);
    EXPECT_EQ(finished.status, 2) << job;
    EXPECT_SAYS(finished.err, "cannot write", "No space left on device");
  }
}

TEST_F(Mishaps, AnArrayTooLargeForTheMachineIsRefused) {
  const test::Finished finished =
      shell("$ferry launch k.cu out=zeros:100000000000000 n=0 --device cpu");
  EXPECT_EQ(finished.status, 2);
  EXPECT_SAYS(finished.err, "memory", "TiB");
}

}  // namespace
