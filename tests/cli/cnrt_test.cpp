// Programs for an MLU, on the simulator.
#include <filesystem>

#include "cli/project.hpp"

namespace {

using test::Ran;

constexpr auto old_program = R"(
  #include <cnrt.h>
  #include <stdio.h>
  int main(void) {
    cnrtDev_t device;
    int sent = 42, *there;
    START;
    CNRT_CHECK(cnrtGetDeviceHandle(&device, 0));
    CNRT_CHECK(cnrtSetCurrentDevice(device));
    CNRT_CHECK(cnrtMalloc((void**)&there, sizeof sent));
    CNRT_CHECK(cnrtMemcpy(there, &sent, sizeof sent, CNRT_MEM_TRANS_DIR_HOST2DEV));
    if (cnrtMemcpy(&sent, there, 4, CNRT_MEM_TRANS_DIR_HOST2DEV) != CNRT_RET_ERR_INVALID) return 3;
    sent = 0;
    CNRT_CHECK(cnrtMemcpy(&sent, there, sizeof sent, CNRT_MEM_TRANS_DIR_DEV2HOST));
    printf("%d\n", sent);
    return cnrtFree(there);
  })";

class Cnrt : public testing::Test, public test::Project {};

TEST_F(Cnrt, RunsAProgramOfTheOldGenerationAndNotesAMissingInit) {
  write("old.c", old_program);
  const Ran without = run({"old.c", "-DSTART="});
  EXPECT_EQ(without.status, 0) << without.err;
  EXPECT_EQ(without.out, "42\n");
  EXPECT_EQ(without.report["called_before_init"], "cnrtGetDeviceHandle");
  EXPECT_SAYS(without.err, "cnrtMemcpy gives CNRT_RET_ERR_INVALID",
              "lead from a device to the host");

  const Ran with = run({"old.c", "-DSTART=cnrtInit(0)", "-lcnrt", "-lcndrv"});
  EXPECT_EQ(with.out, "42\n");
  EXPECT_FALSE(with.report.contains("called_before_init"));
}

TEST_F(Cnrt, RunsAProgramOfTheNewGenerationUntilItTouchesDeviceMemory) {
  write("new.cpp", R"(
    #include "cnrt.h"
    #include <cstdio>
    int main() {
      cnrtQueue_t queue;
      void* there;
      char seen = 0;
      CNRT_CHECK(cnrtSetDevice(0));
      CNRT_CHECK(cnrtQueueCreate(&queue));
      std::printf("%d ", cnrtMalloc(&there, 1 << 30));
      CNRT_CHECK(cnrtMalloc(&there, 1));
      CNRT_CHECK(cnrtMemsetAsync(there, 7, 1, queue));
      CNRT_CHECK(cnrtMemcpyAsync(&seen, there, 1, queue, cnrtMemcpyDevToHost));
      std::printf("%d ", seen);
      CNRT_CHECK(cnrtQueueSync(queue));
      std::printf("%d\n", seen);
      std::fflush(stdout);
      return *static_cast<volatile char*>(there);
    })");
  const Ran ran = run({"new.cpp", "--memory-limit", "512M"});
  EXPECT_EQ(ran.out, "100100 0 7\n");
  EXPECT_EQ(ran.report["outcome"], "crash");
  EXPECT_FALSE(ran.report.contains("called_before_init"));
  EXPECT_SAYS(ran.err, "which is device memory: copy it with cnrtMemcpy");
}

TEST_F(Cnrt, LinksWithACCompilerAlone) {
  const std::string sim = std::filesystem::path(test::path_of("..")) / "lib/ferry/sim";
  test::Words arguments = test::sanitizer_libraries();
  arguments.insert(
      arguments.end(),
      {"-std=c89", "-pedantic-errors", "-DSTART=", write("old.c", old_program), "-o", path("old"),
       "-I" + sim + "/include", "-L" + sim, "-Wl,-rpath," + sim, "-lcnrt"});
  const test::Finished built = test::run(test::on_path("gcc"), arguments);
  ASSERT_EQ(built.status, 0) << built.err;
  EXPECT_EQ(execute(path("old")).out, "42\n");
}

}  // namespace
