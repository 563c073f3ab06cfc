#include <hwy/targets.h>

#include <atomic>
#include <cstring>
#include <latch>

#include "core/streaming.hpp"
#include "core/thread_pool.hpp"
#include "ops/add/cpu.hpp"
#include "support/expect.hpp"
#include "support/permutes.hpp"

namespace ferry::ops {
namespace {

using test::Bytes;

TEST(ThreadPool, RunsEachTaskOnceEvenWhenNested) {
  std::vector<std::atomic<int>> runs(std::size_t{40} * 50);
  parallel_for(40, [&](std::size_t outer) {
    parallel_pieces(50, 7, [&](std::size_t begin, std::size_t end) {
      for (std::size_t inner = begin; inner < end; ++inner) ++runs[outer * 50 + inner];
    });
  });
  EXPECT_EQ(std::ranges::count(runs, 1, [](const auto& count) { return count.load(); }),
            std::ssize(runs));
}

TEST(ThreadPool, PassesOnAnException) {
  const auto task = [](std::size_t index) {
    if (index == 500) throw Error({.problem = "task 500"});
  };
  EXPECT_REFUSED(parallel_for(1000, task), "task 500");
}

TEST(ThreadPoolDeathTest, WorksInAForkedChild) {
  GTEST_FLAG_SET(death_test_style, "fast");
  std::atomic<int> runs = 0;
  const auto run = [&] { parallel_for(21, [&](std::size_t) { ++runs; }); };
  run();
  // A thread that is still starting may hold a lock of AddressSanitizer's, which the child would
  // wait for in vain.
  std::latch started(static_cast<std::ptrdiff_t>(thread_count()));
  parallel_for(thread_count(), [&](std::size_t) { started.arrive_and_wait(); });
  EXPECT_EXIT((run(), std::_Exit(runs)), testing::ExitedWithCode(42), "");
}

/// Each instruction set that this machine has, and not only the best.
class Simd : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  static std::byte* raw(Bytes& bytes) { return reinterpret_cast<std::byte*>(bytes.data()); }

  test::Random random{7};
};
INSTANTIATE_TEST_SUITE_P(, Simd, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST_P(Simd, StreamsAnyRun) {
  Bytes from = random.bytes(400);
  for (int round = 0; round < 300; ++round) {
    const std::size_t offset = random.between(0, 99);
    const std::size_t size = random.between(0, 300);
    Bytes got(400);
    Bytes want(400);
    stream_copy(raw(got) + offset, raw(from) + 1, size);
    finish_streaming();
    std::memcpy(raw(want) + offset, raw(from) + 1, size);
    ASSERT_EQ(got, want);
  }
}

TEST_P(Simd, Adds) {
  for (const std::size_t size : {std::size_t{1001}, 4 * mib + 3}) {
    Bytes a = random.bytes(size);
    Bytes b = random.bytes(size);
    Bytes sum(size);
    add_on_cpu(raw(sum), raw(a), raw(b), size, element_type_of<std::uint8_t>());
    std::ranges::transform(a, b, a.begin(), std::plus());
    EXPECT_TRUE(test::same(sum, a));
  }
}

TEST_P(Simd, Permutes) {
  const Device cpu = Device::open("cpu");
  for (int round = 0; round < 100; ++round) {
    ASSERT_TRUE(
        test::permutes(cpu, random, test::random_permute(random, random.between(2, 30'000))));
  }
  for (const std::size_t size : {1U, 2U, 4U, 8U}) {
    for (std::size_t thin = 2; thin <= 17; ++thin) {
      const std::size_t length = random.between(20, 300);
      ASSERT_TRUE(test::permutes(cpu, random, {{2, thin, length}, {0, 2, 1}, size, thin, 1}));
      ASSERT_TRUE(test::permutes(cpu, random, {{2, length, thin}, {0, 2, 1}, size, 1, thin}));
    }
  }
  EXPECT_TRUE(test::permutes(cpu, random, {{1031, 1033}, {1, 0}, 4, 0, 3}));  // Streamed.
}

}  // namespace
}  // namespace ferry::ops
