#include <gmock/gmock.h>

#include <cstdlib>

#include "support/scratch.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): with no scratch folder, no test can run.
int main(int argc, char** argv) {
  // Khronos's loader cuts this list up in place, and then a child process would miss a driver.
  const char* const listed = std::getenv("OCL_ICD_FILENAMES");
  const std::string drivers = listed ? listed : "";
  testing::InitGoogleMock(&argc, argv);
  if (listed) setenv("OCL_ICD_FILENAMES", drivers.c_str(), 1);
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // No driver survives a bare fork.
  // Each run compiles afresh, and leaves the user's caches alone. CTest starts a process for each
  // test, and names a folder in which all those of one run share what they have compiled.
  const test::Scratch scratch;
  const char* const shared = std::getenv("FERRY_TEST_CACHES");
  const std::string caches = shared ? shared : scratch.path("");
  const test::Variable ours("FERRY_CACHE_DIR", caches + "/ferry");
  const test::Variable pocls("POCL_CACHE_DIR", caches + "/pocl");
  const test::Variable temporary("TMPDIR", scratch.path(""));
  return RUN_ALL_TESTS();
}
