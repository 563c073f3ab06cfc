#include <array>
#include <cmath>
#include <thread>

#include "support/devices.hpp"
#include "support/reductions.hpp"

namespace {

ON_EVERY_DEVICE(Reduce, test::WithKernels);

using ferry::Reduction;

TEST_P(Reduce, DropsTheAxesThatItIsGiven) {
  const auto in = device.upload(std::array<float, 12>{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
  const auto result = [&](std::size_t count, const ferry::Axes& axes) {
    auto out = device.allocate<float>(count);
    ferry::reduce(out, in, {2, 2, 3}, axes, Reduction::sum);
    return out.download();
  };
  EXPECT_THAT(result(2, {1, 2}), testing::ElementsAre(21, 57));
  EXPECT_THAT(result(2, {-1, 0}), testing::ElementsAre(30, 48));
  EXPECT_EQ(result(12, {}), in.download());
}

TEST_P(Reduce, ReturnsWholeResultsToTheHost) {
  const auto floats = device.upload(std::array<float, 3>{2, -3, 4});
  EXPECT_EQ(ferry::sum(floats), 3);
  EXPECT_EQ(ferry::min(floats), -3);
  EXPECT_EQ(ferry::dot(device.create_queue(), floats, floats.view()), 29);
  static_assert(std::is_same_v<decltype(ferry::sum(floats)), float>);
  EXPECT_EQ(ferry::sum(device.upload(std::vector<std::int8_t>(1000, -100))), -100'000);
  EXPECT_EQ(ferry::sum(device.upload(std::vector(3000, ferry::Half(100)))), 300'000);
  EXPECT_EQ(ferry::max(device.upload(std::array{UINT64_MAX - 1, 7UL})), UINT64_MAX - 1);
}

TEST_P(Reduce, HasRulesForNaNAndForNoElements) {
  const auto values = device.upload(std::array{1.F, INFINITY, NAN, 2.F});
  EXPECT_TRUE(std::isnan(ferry::sum(values)));
  EXPECT_TRUE(std::isnan(ferry::min(values)));
  EXPECT_EQ(ferry::sum(values.view(0, 2)), INFINITY);

  const auto none = values.view(0, 0);
  EXPECT_EQ(ferry::sum(none), 0);
  EXPECT_REFUSED(ferry::max(none), "no maximum of no elements");
  auto out = device.upload(std::array{7.F, 7.F});
  EXPECT_REFUSED(ferry::reduce(out, none, {2, 0}, {1}, Reduction::min), "no minimum");
  ferry::reduce(out.view(0, 0), none, {0, 2}, {1}, Reduction::min);
  ferry::reduce(out, none, {2, 0}, {1}, Reduction::sum);
  EXPECT_THAT(out.download(), testing::Each(0));
}

TEST_P(Reduce, AgreesWithALoopOnSmallShapes) {
  for (int round = 0; round < rounds(120); ++round) {
    const std::size_t elements = std::size_t{1} << random.between(1, 14);
    ASSERT_TRUE(test::reduces(device, random, test::random_reduction(random, info, elements)));
  }
}

TEST_P(Reduce, AgreesWithALoopOnLargeShapes) {
  for (int round = 0; round < rounds(48); ++round) {
    const std::size_t elements = random.between(50'000, 400'000);
    ASSERT_TRUE(test::reduces(device, random, test::random_reduction(random, info, elements)));
  }
}

// These share a few kernels, so there is time for many.
TEST_P(Reduce, SumsSlabsOfAnyLengthFromAnyOffset) {
  constexpr auto type = ferry::NumberType::float32;
  for (int round = 0; round < 60; ++round) {
    const auto extent = [&](std::size_t bits) {
      return random.between(1, std::size_t{1} << random.between(0, bits));
    };
    const ferry::Shape shape = round % 2 == 0 ? ferry::Shape{extent(4), extent(11), extent(3)}
                                              : ferry::Shape{extent(1), extent(7), extent(10)};
    ASSERT_TRUE(test::reduces(device, random,
                              {Reduction::sum, type, type, shape, {1}, random.between(0, 3)}));
  }
}

// In order, a float sum of these is 4% off.
TEST_P(Reduce, LargeSumsArePairwiseOrBetterAndRepeatToTheBit) {
  constexpr std::size_t count = 3 << 21;
  auto values = device.allocate<float>(count);
  values.fill(0.1F);
  EXPECT_NEAR(ferry::sum(values), count * double{0.1F}, count * 0.1 * 3e-7);
  auto columns = device.allocate<float>(3);
  ferry::reduce(columns, values, {count / 3, 3}, {0}, Reduction::sum);
  for (const double sum : columns.download())
    EXPECT_NEAR(sum * 3, count * double{0.1F}, count * 0.1 * 3e-7);

  values.upload(random.numbers<float>(count));
  const float first = ferry::dot(values, values);
  for (int run = 0; run < 2; ++run) EXPECT_EQ(ferry::dot(values, values), first);
}

TEST_P(Reduce, ServesThreadsThatShareAQueue) {
  std::vector<std::jthread> threads;
  for (const int value : {1, 2, 3}) {
    threads.emplace_back([&, value] {
      const auto values = device.upload(std::vector(70'000, value));
      for (int run = 0; run < 5; ++run) EXPECT_EQ(ferry::sum(values), 70'000 * value);
    });
  }
}

TEST_P(Reduce, RefusesWhatDoesNotFit) {
  auto floats = device.upload(std::vector(6, 1.F));
  auto ints = device.allocate<int>(2);
  auto two = device.allocate<float>(2);
  EXPECT_REFUSED(ferry::reduce(two, floats, {2, 3}, {0}, Reduction::sum),
                 "the output has 2 elements, and 3 is 3");
  EXPECT_REFUSED(ferry::reduce(two, floats, {2, 4}, {1}, Reduction::sum),
                 "the input has 6 elements");
  EXPECT_REFUSED(ferry::reduce(two, floats, {2, 3}, {1, -1}, Reduction::sum), "axis 1 is repeated");
  EXPECT_REFUSED(ferry::reduce(ints, floats, {2, 3}, {1}, Reduction::sum),
                 "a sum of float32 cannot go to int32");
  EXPECT_REFUSED(ferry::reduce(two, ints, {2}, {}, Reduction::max), "the input's type");
  EXPECT_REFUSED(ferry::reduce(floats.view(0, 2), floats, {2, 3}, {1}, Reduction::min), "overlaps");
  EXPECT_REFUSED(ferry::dot(floats, two), "x has 6 elements and y 2");
  EXPECT_REFUSED(ferry::dot(two, floats, floats), "the output has 2 elements");
}

}  // namespace
