#include <array>
#include <complex>
#include <list>
#include <thread>

#include "support/devices.hpp"
#include "support/permutes.hpp"

namespace {

using test::PermuteCase;

class Permutes : public test::WithKernels {
 protected:
  testing::AssertionResult agrees(const PermuteCase& problem) {
    return test::permutes(device, random, problem);
  }
};
ON_EVERY_DEVICE(Permute, Permutes);

TEST_P(Permute, TransposesAMatrix) {
  using Complex = std::complex<double>;
  const auto in = device.upload(std::array<Complex, 6>{1, 2, 3, 4, 5, Complex(6, 7)});
  auto out = device.allocate<Complex>(6);
  ferry::transpose(out, in, 2, 3);
  EXPECT_EQ(out.download(), (std::vector<Complex>{1, 4, 2, 5, 3, Complex(6, 7)}));
}

TEST_P(Permute, TakesAxesAsNumPyDoes) {
  const auto in = device.upload(std::array{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  const std::vector want{0, 3, 6, 9, 1, 4, 7, 10, 2, 5, 8, 11};
  const auto result = [&](const ferry::Shape& shape, const ferry::Axes& axes) {
    auto out = device.upload(std::vector(12, -1));
    ferry::permute(out, in, shape, axes);
    return out.download();
  };
  EXPECT_EQ(result({2, 2U, std::int8_t{3}}, {2, 0, 1UL}), want);
  EXPECT_EQ(result({2, 2, 3}, {-1, -3, 1}), want);
  EXPECT_EQ(result(std::vector<long>{1, 4, 1, 3}, std::list<unsigned>{3, 2, 1, 0}), want);
  EXPECT_EQ(result({1, 4, 3}, {1, 0, 2}), in.download());
  EXPECT_EQ(ferry::permuted({2, 5, 3}, {2, 0, 1}), (ferry::Shape{3, 2, 5}));
}

TEST_P(Permute, TakesScalarsAndEmptyArrays) {
  EXPECT_TRUE(agrees({{}, {}, 4}));
  EXPECT_TRUE(agrees({{1, 1}, {1, 0}, 1}));
  auto none = device.allocate<float>(0);
  ferry::permute(none, none, {1ULL << 40, 1ULL << 40, 0}, {2, 0, 1});
  ferry::Permutation<float>(device, {3, 0}, {1, 0})(none, none);
}

TEST_P(Permute, AgreesWithALoopOnSmallShapes) {
  for (int round = 0; round < rounds(160); ++round) {
    ASSERT_TRUE(agrees(test::random_permute(random, std::size_t{1} << random.between(1, 13))));
  }
}

TEST_P(Permute, AgreesWithALoopOnLargeShapes) {
  for (int round = 0; round < rounds(96); ++round) {
    ASSERT_TRUE(agrees(test::random_permute(random, random.between(140'000, 600'000))));
  }
}

TEST_P(Permute, WorksOnArraysLargerThanTheCache) {
  EXPECT_TRUE(agrees({{1024, 2048}, {1, 0}, 4}));
  EXPECT_TRUE(agrees({{2049, 2307}, {1, 0}, 1, 3, 1}));
  EXPECT_TRUE(agrees({{3, 500'009}, {1, 0}, 4, 0, 12}));
  EXPECT_TRUE(agrees({{4, 541, 961, 3}, {0, 3, 1, 2}, 1}));
}

TEST_P(Permute, TakesTwelveAxesAndHugeElements) {
  EXPECT_TRUE(
      agrees({{3, 2, 3, 3, 2, 3, 3, 3, 2, 3, 3, 3}, {11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0}, 3}));
  EXPECT_TRUE(agrees({{3, 2}, {1, 0}, 500'001}));
}

TEST_P(Permute, RunsAPlanMadeAheadOnAnyViewAndQueue) {
  using Pair = std::array<std::uint16_t, 2>;
  const ferry::Shape shape{21, 5, 33};
  const ferry::Axes axes{2, 0, 1};
  const ferry::Permutation<Pair> planned(device, shape, axes);
  const ferry::Queue queue = device.create_queue();
  for (const std::size_t offset : {0U, 2U}) {
    test::Guarded in(device, random, offset, element_count(shape) * sizeof(Pair));
    test::Guarded out(device, random, 0, in.initial().size());
    offset == 0 ? planned(out.as<Pair>(), in.as<const Pair>())
                : planned(queue, out.as<Pair>(), in.as<Pair>());
    device.wait();
    EXPECT_TRUE(out.holds(test::permute_by_loop(in.initial(), {shape, axes, sizeof(Pair)})));
  }
  EXPECT_REFUSED(planned(device.allocate<Pair>(2), device.allocate<Pair>(2)),
                 "21 x 5 x 33 is 3,465");
  EXPECT_REFUSED(ferry::Permutation<int>(device, {1 << 30, 1 << 30}, {1, 0}), "no buffer here");
}

TEST_P(Permute, ServesSeveralThreadsMoreShapesThanItKeepsPlansFor) {
  const auto work = [&](std::size_t seed) {
    test::Random own(seed);
    for (int round = 0; round < 200; ++round) {
      ASSERT_TRUE(
          test::permutes(device, own, {{own.between(4, 30), own.between(4, 30)}, {1, 0}, 4}));
    }
  };
  const std::jthread other(work, 1);
  work(2);
}

TEST_P(Permute, MovesEachOfMoreThanTwoToThe32Elements) {
  if (test::runs_on_a_cpu(info) && !std::getenv("FERRY_TEST_HUGE")) {
    GTEST_SKIP() << "it takes 13 GiB; FERRY_TEST_HUGE=1 runs it on a CPU too";
  }
  constexpr std::size_t depth = 1031;
  constexpr std::size_t rows = 1021;
  constexpr std::size_t cols = 4099;
  constexpr std::size_t size = depth * rows * cols;
  static_assert(size - rows * cols > UINT32_MAX);
  if (info.max_allocation_bytes < size || info.memory_bytes < 3 * size)
    GTEST_SKIP() << "too little memory";
  const auto value_at = [](std::size_t index) {
    return static_cast<std::uint8_t>(index * 0x9E3779B97F4A7C15 >> 56);
  };
  test::Bytes host(size);
  for (std::size_t i = 0; i < size; ++i) host[i] = value_at(i);
  auto out = device.allocate<std::uint8_t>(size);
  out.fill(0);
  ferry::permute(out, device.upload(host), {depth, rows, cols}, {2, 1, 0});
  out.download(host);

  std::size_t wrong = 0;
  for (std::size_t line = 0; line < cols * rows; ++line) {
    const std::size_t first = line % rows * cols + line / rows;
    for (std::size_t i = 0; i < depth; ++i)
      wrong += host[line * depth + i] != value_at(first + i * rows * cols);
  }
  EXPECT_EQ(wrong, 0U);
}

TEST_P(Permute, RefusesBadInput) {
  auto a = device.allocate<float>(12);
  auto b = device.allocate<float>(12);
  EXPECT_REFUSED(ferry::transpose(a, b, 3, 5), "3 x 5 is 15", "input has 12");
  EXPECT_REFUSED(ferry::transpose(a.view(0, 6), b, 3, 4), "the output 6");
  EXPECT_REFUSED(ferry::transpose(a, b, 1ULL << 32, 1ULL << 32), "overflows");
  EXPECT_REFUSED(ferry::transpose(a, b, -3, -4), "negative");
  EXPECT_REFUSED(ferry::transpose(a, a, 3, 4), "overlap");
  EXPECT_REFUSED(ferry::transpose(a.view(0, 6), a.view(5, 6), 2, 3), "overlap");
  EXPECT_REFUSED(ferry::permute(a, b, {2, 2, 3}, {1, 0}), "its rank is 3, and not 2");
  EXPECT_REFUSED(ferry::permute(a, b, {2, 2, 3}, {1, 0, -2}), "axis 1 is repeated");
  EXPECT_REFUSED(ferry::permute(a, b, {2, 2, 3}, {1, 0, 3}), "no axis 3");
  EXPECT_REFUSED(ferry::permute(a, b, {2, 2, 3}, {1, 0, -4}), "no axis -4");
  EXPECT_REFUSED(ferry::permute(a, b, {4, 3}, {SIZE_MAX, 0}), "no axis");
  EXPECT_REFUSED(ferry::Permutation<float>()(a, b), "empty");
  static_assert(!std::is_constructible_v<ferry::Axes, std::string>);
  EXPECT_REFUSED(ferry::Shape(std::vector(13, 1)), "at most 12 axes");
}

}  // namespace
