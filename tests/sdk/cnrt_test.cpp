// The simulated runtime's strict libraries. Errors are written as numbers, from the vendor's
// headers.
#include <cnrt.h>
#include <gmock/gmock.h>

#include <array>
#include <thread>

#include "core/installation.hpp"
#include "core/library.hpp"

#define CNRT(name) find<decltype(name)>(#name)

namespace ferry {
namespace {

using testing::ElementsAre;

class Simulator : public testing::TestWithParam<const char*> {
 protected:
  template <class Function>
  Function* find(const char* name) const {
    Function* function = nullptr;
    library.bind(function, name);
    return function;
  }

  void SetUp() override {
    if (is_4) CNRT(cnrtInit)(0);
    ASSERT_EQ(CNRT(cnrtMalloc)(&memory, host.size()), 0);
    ASSERT_EQ(CNRT(cnrtMemset)(memory, 9, host.size()), 0);
    ASSERT_EQ((is_4 ? CNRT(cnrtCreateQueue) : CNRT(cnrtQueueCreate))(&queue), 0);
  }
  void TearDown() override {
    CNRT(cnrtFree)(memory);
    (is_4 ? CNRT(cnrtDestroyQueue) : CNRT(cnrtQueueDestroy))(queue);
    if (is_4) CNRT(cnrtDestroy)();
  }

  int download_later() {
    return CNRT(cnrtMemcpyAsync)(host.data(), memory, host.size(), queue, cnrtMemcpyDevToHost);
  }

  const Library library{sim_folder() / GetParam() / "libcnrt.so"};
  const bool is_4 = GetParam() == std::string_view("cnrt-4");
  const int bad_argument = is_4 ? 632007 : 100006;
  std::array<char, 2> host{};
  void* memory = nullptr;
  cnrtQueue_t queue = nullptr;
};

INSTANTIATE_TEST_SUITE_P(, Simulator, testing::Values("cnrt-4", "cnrt-6"));

TEST_P(Simulator, HasOneGenerationsFunctions) {
  EXPECT_EQ(library.has("cnrtInit"), is_4);
  EXPECT_EQ(library.has("cnrtSetDevice"), !is_4);
  if (!is_4) return;
  CNRT(cnrtDestroy)();
  EXPECT_EQ(CNRT(cnrtSyncDevice)(), 632024);
  EXPECT_EQ(CNRT(cnrtGetLastErr)(), 632024);
  EXPECT_EQ(CNRT(cnrtInit)(0), 0);
}

TEST_P(Simulator, ChecksDirectionsAndBounds) {
  const auto download = [&](void* from, std::size_t bytes, int direction) {
    return CNRT(cnrtMemcpy)(host.data(), from, bytes, static_cast<cnrtMemTransDir_t>(direction));
  };
  for (const int direction : {0, 1, 3, 4}) EXPECT_EQ(download(memory, 2, direction), bad_argument);
  EXPECT_EQ(download(memory, 2, 6), is_4 ? 632007 : 632013);
  EXPECT_EQ(download(static_cast<char*>(memory) + 1, 2, 2), bad_argument);
  EXPECT_EQ(download(static_cast<char*>(memory) + 2, 1, 5), bad_argument);
  EXPECT_EQ(download(nullptr, 1, 2), bad_argument);
  EXPECT_EQ(CNRT(cnrtMemset)(host.data(), 1, 1), bad_argument);
  EXPECT_THAT(host, ElementsAre(0, 0));
  EXPECT_EQ(download(memory, 1, 2), 0);
  EXPECT_THAT(host, ElementsAre(9, 0));
  EXPECT_EQ(download(memory, 2, 5), 0);
  EXPECT_THAT(host, ElementsAre(9, 9));
}

TEST_P(Simulator, HasFiniteMemoryAndKnowsItsAllocations) {
  void* more = nullptr;
  EXPECT_EQ(CNRT(cnrtMalloc)(&more, 4ULL << 30), is_4 ? 632008 : 100100);
  const int bad_free = is_4 ? 632042 : 632015;
  EXPECT_EQ(CNRT(cnrtFree)(static_cast<char*>(memory) + 1), bad_free);
  EXPECT_EQ(CNRT(cnrtFreeHost)(memory), is_4 ? 632013 : 632015);
  EXPECT_EQ(CNRT(cnrtFree)(memory), 0);
  EXPECT_EQ(CNRT(cnrtFree)(memory), bad_free);
  EXPECT_EQ(download_later(), bad_argument);
}

TEST_P(Simulator, PutsWorkOffUntilASyncOrAFewQueries) {
  const auto query = is_4 ? CNRT(cnrtQueryQueue) : CNRT(cnrtQueueQuery);
  EXPECT_EQ(download_later(), 0);
  EXPECT_EQ(query(queue), is_4 ? 632006 : 632014);
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  EXPECT_THAT(host, ElementsAre(0, 0));
  EXPECT_EQ(CNRT(cnrtSyncDevice)(), 0);
  EXPECT_THAT(host, ElementsAre(9, 9));

  host = {};
  EXPECT_EQ(download_later(), 0);
  EXPECT_THAT((std::array{query(queue), query(queue), query(queue)}), testing::Contains(0));
  EXPECT_THAT(host, ElementsAre(9, 9));
}

TEST_P(Simulator, FailsWorkWhoseMemoryWasFreed) {
  EXPECT_EQ(download_later(), 0);
  EXPECT_EQ(CNRT(cnrtFree)(memory), 0);
  EXPECT_EQ(CNRT(cnrtSyncDevice)(), is_4 ? 632046 : 632015);
  EXPECT_THAT(host, ElementsAre(0, 0));
}

}  // namespace
}  // namespace ferry
