#include <array>
#include <cmath>
#include <numeric>

#include "support/conversions.hpp"
#include "support/devices.hpp"

namespace {

ON_EVERY_DEVICE(Convert, test::WithKernels);

using ferry::NumberType;

TEST_P(Convert, RoundsToTheNearestAndSaturates) {
  auto bytes = device.allocate<std::uint8_t>(8);
  ferry::convert(bytes,
                 device.upload(std::array{0.5F, 1.5F, 2.5F, 254.6F, 300.F, -1.F, NAN, INFINITY}));
  EXPECT_THAT(bytes.download(), testing::ElementsAre(0, 2, 2, 255, 255, 0, 0, 255));

  auto halves = device.allocate<ferry::Half>(4);
  ferry::convert(halves, device.upload(std::array{2049.F, 2051.F, 65520.F, -0.F}));
  EXPECT_TRUE(test::same(halves.download(), std::array{ferry::Half(2048), ferry::Half(2052),
                                                       ferry::Half(INFINITY), ferry::Half(-0.)}));
}

TEST_P(Convert, NormalisesEachChannelOfAPicture) {
  const auto packed = device.upload(std::array<std::uint8_t, 6>{10, 20, 30, 12, 24, 38});
  const std::vector<float> scales{0.5, 0.25, 0.125};
  const ferry::Convert how{.scale = scales, .offset = {-5, -5, -3.75}, .axis = -1};
  auto planar = device.allocate<float>(6);
  ferry::permute(planar, packed, {1, 2, 3}, {2, 0, 1}, how);
  EXPECT_THAT(planar.download(), testing::ElementsAre(0, 1, 0, 1, 0, 1));

  const ferry::Queue queue = device.create_queue();
  ferry::convert(queue, planar, packed, {2, 3}, how);
  queue.wait();
  EXPECT_THAT(planar.download(), testing::ElementsAre(0, 0, 0, 1, 1, 1));

  const ferry::Permutation<float, std::uint8_t> planned(device, {2, 3}, {1, 0},
                                                        {.scale = 2, .offset = 1});
  planned(planar, packed);
  EXPECT_THAT(planar.download(), testing::ElementsAre(21, 25, 41, 49, 61, 77));
}

TEST_P(Convert, WorksInPlaceAndTakesNewNumbersEachTime) {
  std::vector<float> values(3000);
  std::iota(values.begin(), values.end(), 0);
  auto buffer = device.upload(values);
  for (const double factor : {2, 3}) {
    ferry::convert(buffer, buffer, {1500, 2}, {.scale = {factor, 1}, .axis = 1});
    ferry::convert(buffer, buffer, {.offset = factor});
  }
  ferry::convert(buffer, buffer);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = i % 2 == 0 ? values[i] * 6 + 9 : values[i] + 5;
  EXPECT_TRUE(test::same(buffer.download(), values));
}

TEST_P(Convert, KeepsAScaleThatAFloatCannotHold) {
  if (!info.has_double) GTEST_SKIP() << "it has no float64";
  auto buffer = device.upload(std::array{0x1p100F});
  ferry::convert(buffer, buffer, {.scale = 0x1p-200});
  EXPECT_EQ(buffer.download().front(), 0x1p-100F);
}

TEST_P(Convert, CastsBetweenAllTypes) {
  const std::vector<NumberType>& types = test::numeric_types(info);
  // A stride that is prime to their number visits all pairs, and a part of them has each type.
  for (int round = 0; round < rounds(144); ++round) {
    const std::size_t pair = ferry::Size(round) * 53 % (types.size() * types.size());
    const std::size_t offset = random.between(0, 9);
    EXPECT_TRUE(test::converts(device, random,
                               {types[pair / types.size()],
                                types[pair % types.size()],
                                {2003},
                                {0},
                                {},
                                offset,
                                offset + random.between(0, 1)}));
  }
}

TEST_P(Convert, AgreesWithALoopOnSmallShapes) {
  for (int round = 0; round < rounds(120); ++round) {
    test::ConvertCase problem =
        test::random_conversion(random, info, std::size_t{1} << random.between(1, 12));
    if (round % 3 == 0) {
      problem.axes = {};
      while (problem.axes.size() < problem.shape.size())
        problem.axes.push_back(problem.axes.size());
    }
    ASSERT_TRUE(test::converts(device, random, problem));
  }
}

TEST_P(Convert, AgreesWithALoopOnLargeShapes) {
  for (int round = 0; round < rounds(32); ++round) {
    ASSERT_TRUE(test::converts(device, random, test::random_conversion(random, info, 140'000)));
  }
  const ferry::Convert how{.scale = {2, 3, 4}, .offset = -0.5, .axis = 1};
  EXPECT_TRUE(test::converts(
      device, random, {NumberType::float32, NumberType::uint8, {350'001, 3}, {1, 0}, how, 1, 3}));
  EXPECT_TRUE(test::converts(
      device, random, {NumberType::float32, NumberType::int16, {350'001, 3}, {0, 1}, how, 1, 3}));
}

TEST_P(Convert, RefusesWhatDoesNotFit) {
  auto floats = device.allocate<float>(6);
  const auto bytes = device.upload(test::Bytes(6));
  EXPECT_REFUSED(ferry::convert(floats.view(0, 5), bytes), "the output has 5 elements",
                 "sizes differ");
  EXPECT_REFUSED(ferry::convert(floats, bytes, {.scale = {1, 2, 3}}),
                 "a list of 3, and no axis is named");
  EXPECT_REFUSED(ferry::convert(floats, bytes, {2, 3}, {.offset = {1, 2, 3}, .axis = 0}),
                 "the offset is a list of 3, and axis 0 of 2 x 3 has 2");
  EXPECT_REFUSED(ferry::permute(floats, bytes, {2, 3}, {1, 0}, {.scale = {1, 2}, .axis = 2}),
                 "axis 2, and 2 x 3 has none such");
  EXPECT_REFUSED(ferry::convert(floats, bytes, {2, 3}, {.scale = {1, INFINITY}, .axis = 0}),
                 "the scale of index 1 is inf");
  EXPECT_REFUSED(ferry::convert(floats, floats.view().as<std::uint8_t>().view(0, 6)),
                 "overlap in part");
  ferry::convert(floats.view(0, 0), bytes.view(0, 0), {.scale = 2});
  if (info.has_double) return;
  EXPECT_FAILS(ferry::convert(floats, device.upload(std::vector(6, 1)), {.scale = 2}), unsupported,
               "float64");
}

}  // namespace
