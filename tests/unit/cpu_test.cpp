#include "ops/add/cpu.hpp"

#include <hwy/targets.h>

#include <atomic>
#include <bit>
#include <cstring>

#include "core/streaming.hpp"
#include "core/thread_pool.hpp"
#include "ops/permute/cpu.hpp"
#include "support/data.hpp"
#include "support/expect.hpp"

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

TEST_P(Simd, Transposes) {
  for (std::size_t round = 0; round < 20; ++round) {
    const std::size_t size = std::size_t{1} << round % 5;
    const std::size_t rows = random.between(2, 1100 / size);
    const std::size_t cols = random.between(2, 1100 / size);
    Bytes in = random.bytes(rows * cols * size);
    Bytes out(in.size());
    Bytes want(in.size());
    for (std::size_t i = 0; i < rows * cols; ++i)
      std::memcpy(&want[i * size], &in[(i % rows * cols + i / rows) * size], size);
    run_tiles_on_cpu(plan_for_cpu({rows, cols, size}), raw(out), raw(in));
    EXPECT_TRUE(test::same(out, want)) << rows << " x " << cols << " of " << size;
  }
}

TEST(Plans, FitTheirLimitsOnAnyShape) {
  test::Random random(11);
  const auto extent = [&] { return random.between(2, std::size_t{2} << random.between(0, 24)); };
  for (int round = 0; round < 20'000; ++round) {
    const std::size_t size = std::size_t{1} << random.between(0, 4);
    const Problem problem{extent(), extent(), size, random.between(0, 64)};
    const Plan cpu = plan_for_cpu(problem);
    ASSERT_GT(cpu.tile_rows * cpu.tile_cols, 0U);
    ASSERT_LE(cpu.tile_rows * cpu.tile_cols * size, 256 * kib);

    const std::size_t threads = std::size_t{1} << random.between(0, 10);
    const std::size_t shared = kib << random.between(0, 7);
    const Plan kernel = plan_for_kernel(problem, threads, shared);
    ASSERT_TRUE(std::has_single_bit(kernel.tile_rows) && std::has_single_bit(kernel.tile_cols));
    ASSERT_LE(kernel.threads, threads);
    ASSERT_EQ(kernel.tile_rows * kernel.tile_cols % (kernel.threads * kernel.lanes), 0U);
    ASSERT_EQ((problem.rows | problem.cols | kernel.sector) % kernel.lanes, 0U);
    ASSERT_LE(kernel.shared_bytes(), std::min(shared, 48 * kib));
  }
}

}  // namespace
}  // namespace ferry::ops
