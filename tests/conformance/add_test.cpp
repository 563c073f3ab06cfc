#include <array>
#include <cmath>
#include <limits>

#include "support/devices.hpp"

namespace {

using test::same;

ON_EVERY_DEVICE(Add, test::WithKernels);

template <class T>
T wrapping_sum(T a, T b) {
  if constexpr (std::integral<T>) {
    return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  } else {
    return a + b;
  }
}

/// The offsets are those of the sum and the two inputs, in elements.
template <class T>
void check_add(const ferry::Device& device, test::Random& random, std::size_t count,
               const std::array<std::size_t, 3>& offsets) {
  const std::vector<T> a = random.numbers<T>(offsets[1] + count);
  const std::vector<T> b = random.numbers<T>(offsets[2] + count);
  std::vector<T> want(count);
  for (std::size_t i = 0; i < count; ++i)
    want[i] = wrapping_sum(a[offsets[1] + i], b[offsets[2] + i]);

  test::Guarded sum(device, random, offsets[0] * sizeof(T), count * sizeof(T));
  ferry::add(sum.as<T>(), device.upload(a).view(offsets[1], count),
             device.upload(b).view(offsets[2], count));
  EXPECT_TRUE(sum.holds(want)) << count << " of " << to_string(ferry::number_type_of<T>) << " at "
                               << testing::PrintToString(offsets);
}

template <class T>
void check_type(const ferry::Device& device, test::Random& random) {
  for (int round = 0; round < 40; ++round) {
    const std::size_t count = random.between(1, round < 20 ? 40 : 20'000);
    const std::size_t shift = random.between(0, 70);
    const std::size_t skew = round % 4 == 0 ? 1 : 0;
    check_add<T>(device, random, count, {shift, shift + 16, shift + skew});
  }
}

TEST_P(Add, AgreesWithALoopOnEveryTypeAndView) {
  check_type<std::int8_t>(device, random);
  check_type<std::uint8_t>(device, random);
  check_type<std::int16_t>(device, random);
  check_type<std::uint16_t>(device, random);
  check_type<std::int32_t>(device, random);
  check_type<std::uint32_t>(device, random);
  check_type<std::int64_t>(device, random);
  check_type<std::uint64_t>(device, random);
  check_type<float>(device, random);
  if (info.has_double) check_type<double>(device, random);
}

TEST_P(Add, TakesViewsThatAlignAtEveryWidth) {
  for (const std::size_t skew : {2U, 4U, 8U})
    check_add<std::uint8_t>(device, random, 1000, {3, 3 + skew, 3});
}

TEST_P(Add, WorksOnArraysLargerThanTheCache) {
  check_add<float>(device, random, 3'000'017, {1, 1, 5});
}

TEST_P(Add, KeepsInfinityAndNan) {
  constexpr float most = std::numeric_limits<float>::max();
  const auto a = device.upload(std::array{most, INFINITY, NAN, 1.0F});
  const auto b = device.upload(std::array{most, -INFINITY, 1.0F, -1.0F});
  auto sum = device.allocate<float>(4);
  ferry::add(sum, a, b);
  EXPECT_TRUE(same(sum.download(), std::array{INFINITY, NAN, NAN, 0.0F}));
}

TEST_P(Add, WorksInPlaceButNotOnAPartialOverlap) {
  auto values = device.upload(std::array{1, 2, 3, 4});
  ferry::add(values, values, values);
  EXPECT_REFUSED(ferry::add(values.view(1, 2), values.view(0, 2), values.view(1, 2)), "input a",
                 "overlap");
  EXPECT_REFUSED(ferry::add(values.view(0, 2), values.view(2, 2), values.view(1, 2)), "input b",
                 "overlap");
  EXPECT_THAT(values.download(), testing::ElementsAre(2, 4, 6, 8));
}

TEST_P(Add, RefusesSizesThatDiffer) {
  auto three = device.allocate<int>(3);
  const auto four = device.allocate<int>(4);
  EXPECT_REFUSED(ferry::add(three, three, four), "input b has 4", "output 3");
}

}  // namespace
