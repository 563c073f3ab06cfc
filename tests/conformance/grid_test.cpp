#include <array>
#include <numeric>

#include "support/devices.hpp"

namespace {

using ferry::Buffer;
using ferry::Grid;
using testing::ElementsAre;

ON_EVERY_DEVICE(Grids, test::WithKernels);

TEST_P(Grids, CoverEachElementOnceInOneToThreeDimensions) {
  const ferry::Kernel kernel = compile(R"(
      FERRY_KERNEL void k(FERRY_GLOBAL int* visits, ferry_u64 w, ferry_u64 h, ferry_u64 d) {
        const ferry_u64 x = ferry_global_index(0), y = ferry_global_index(1), z = ferry_global_index(2);
        if (x < w && y < h && z < d) ferry_atomic_add(&visits[(z * h + y) * w + x], 1);
      })");
  for (const ferry::Dim3 size :
       {ferry::Dim3(1), {1001}, {67, 35}, {1, 300}, {33, 9, 7}, {0}, {5, 0}}) {
    const auto [w, h, d] = size;
    Buffer<int> visits = device.upload(std::vector<int>(w * h * d));
    kernel.launch(Grid::covering(w, h, d), visits, w, h, d);
    kernel.launch(Grid::covering(w, h, d).with_block(3, 2, 5), visits, w, h, d);
    EXPECT_TRUE(test::same(visits.download(), std::vector<int>(w * h * d, 2)))
        << w << " x " << h << " x " << d;
  }
}

TEST_P(Grids, HaveTheShapeThatWasAskedFor) {
  const ferry::Kernel kernel = compile(R"(
      FERRY_KERNEL void k(FERRY_GLOBAL int* out) {
        for (int axis = 0; axis < 3; ++axis) {
          ferry_atomic_max(&out[axis], (int)ferry_block_index(axis));
          ferry_atomic_min(&out[3 + axis], -(int)ferry_thread_index(axis));
          ferry_atomic_exchange(&out[6 + axis], (int)(ferry_block_count(axis) * 10 + ferry_block_size(axis)));
          ferry_atomic_compare_exchange(&out[9 + axis], 0, (int)ferry_global_size(axis));
        }
      })");
  Buffer<int> out = device.upload(std::array<int, 12>{});
  const ferry::Queue queue = device.create_queue();
  kernel.launch(queue, Grid::of({2, 3, 4}, {5, 2, 6}), out);
  queue.wait();
  EXPECT_THAT(out.download(), ElementsAre(1, 2, 3, -4, -1, -5, 25, 32, 46, 10, 6, 24));
}

TEST_P(Grids, OverALimitAreRefused) {
  const ferry::Kernel kernel = compile("FERRY_KERNEL void k() {}");
  const std::size_t most = info.max_block_threads;
  const std::string limit = std::to_string(most);
  EXPECT_LE(kernel.max_block_threads(), most);
  EXPECT_REFUSED(kernel.launch(Grid::of(1, most + 1)), "k: a block of", "device's limit", limit);
  EXPECT_REFUSED(kernel.launch(Grid::of(1, {most / 2, 3})), " x 3 threads",
                 "device's limit of " + limit);
  EXPECT_REFUSED(kernel.launch(Grid::of(1, {1ULL << 32, 1ULL << 32})), "device's limit");
  EXPECT_REFUSED(kernel.launch(Grid::covering(5).with_block(0)), "is empty");
  EXPECT_REFUSED(kernel.launch(Grid::of({1, info.max_blocks.y + 1}, 1)), "a grid of 1 x ");
  EXPECT_REFUSED(kernel.launch(Grid::covering(SIZE_MAX)), "a grid of");
  EXPECT_REFUSED(kernel.launch(Grid::covering(-1)), "negative");
}

TEST_P(Grids, TakeASharedArrayAsTheAddressOfAnAtomic) {
  const ferry::Kernel kernel = compile(R"(
      FERRY_KERNEL void k(FERRY_GLOBAL int* out, FERRY_SHARED_ARRAY(int) total) {
        if (ferry_thread_index(0) == 0) total[0] = 0;
        ferry_barrier();
        ferry_atomic_add(total, 2);
        ferry_barrier();
        if (ferry_thread_index(0) == 0) *out = total[0];
      })");
  Buffer<int> out = device.upload(std::vector{0});
  kernel.launch(Grid::of(1, 16), out, ferry::shared<int>(1));
  EXPECT_EQ(out.download(), std::vector{32});
}

TEST_P(Grids, ShareStaticAndDynamicMemoryWithinABlock) {
  const ferry::Kernel kernel = compile(R"(
      FERRY_CONSTANT int weights[2] = {1000, 1000000};
      FERRY_FUNCTION int last(FERRY_IN_SHARED const int* values, int n) { return values[n - 1]; }
      FERRY_KERNEL void k(FERRY_GLOBAL int* out, FERRY_SHARED_ARRAY(ferry_u8) small,
                          FERRY_SHARED_ARRAY(int) large, int large_count) {
        FERRY_SHARED int fixed[33];
        const int i = ferry_thread_index(0);
        fixed[i] = i;
        small[i] = 2 * i;
        large[i] = -1;
        large[large_count - 1 - i] = 3 * i + 5;
        ferry_barrier();
        out[i] = fixed[32 - i] + weights[0] * small[32 - i] + weights[1] * last(large, large_count - i);
      })");
  std::vector<int> want(33);
  for (int i = 0; int& value : want) {
    value = (32 - i) + 1000 * 2 * (32 - i) + 1'000'000 * (3 * i + 5);
    ++i;
  }
  // The second is over the 48 KiB that CUDA gives without being asked.
  for (const std::size_t count : {std::size_t{66}, (info.max_shared_bytes - 1024) / sizeof(int)}) {
    Buffer<int> out = device.upload(std::vector<int>(33));
    kernel.launch(Grid::of(1, 33), out, ferry::shared<std::uint8_t>(33), ferry::shared<int>(count),
                  count);
    EXPECT_EQ(out.download(), want);
  }

  Buffer<int> out = device.allocate<int>(33);
  const auto launch = [&](auto small, auto large) {
    kernel.launch(Grid::of(1, 33), out, small, large, 66);
  };
  const auto half = ferry::shared<std::uint8_t>(info.max_shared_bytes / 2);
  EXPECT_REFUSED(launch(half, ferry::shared<int>(info.max_shared_bytes / 6)), "shared memory",
                 "limit");
  EXPECT_REFUSED(launch(half, ferry::shared<int>(SIZE_MAX / 4)), "shared memory", "limit");
  EXPECT_REFUSED(launch(half, ferry::shared<int>(SIZE_MAX / 2)), "overflows");
  EXPECT_REFUSED(launch(half, ferry::shared<float>(66)), "elements of int32");
  EXPECT_REFUSED(launch(half, 66), "ferry::shared");
}

// Left to itself, PoCL aborts on this.
TEST_P(Grids, OfGrowingWidthsRunOnManyQueuesAtOnce) {
  const ferry::Kernel kernel = compile(R"(
      FERRY_KERNEL void k(FERRY_GLOBAL volatile int* count, int steps) {
        if (ferry_global_index(0) == 0) for (int i = 0; i < steps; ++i) ++*count;
      })");
  std::vector<std::pair<ferry::Queue, Buffer<int>>> lanes;
  while (lanes.size() < 6) lanes.emplace_back(device.create_queue(), device.upload(std::array{0}));
  const bool is_pocl = info.backend == "opencl" && test::runs_on_a_cpu(info);
  const int steps = is_pocl ? 200'000 : 100;
  for (int round = 0, blocks = 0; round < 200; ++round) {
    for (auto& [queue, count] : lanes) kernel.launch(queue, Grid::of(++blocks, 8), count, steps);
    device.wait();
  }
  for (const auto& [queue, count] : lanes) EXPECT_THAT(count.download(), ElementsAre(200 * steps));
}

TEST_P(Grids, RunToTheEndAfterTheirKernelIsDestroyed) {
  Buffer<unsigned> out = device.upload(std::array{1U});
  constexpr unsigned rounds = 5'000'000;
  compile(
      R"(FERRY_KERNEL void k(FERRY_GLOBAL unsigned* out, FERRY_GLOBAL const volatile unsigned* step, unsigned rounds) {
        unsigned total = 0;
        for (unsigned i = 0; i < rounds; ++i) total += *step;
        *out = total;
      })")
      .launch(Grid::of(1, 1), out, device.upload(std::array{3U}), rounds);
  EXPECT_THAT(out.download(), ElementsAre(3 * rounds));
}

}  // namespace
