#include <array>
#include <cmath>
#include <sstream>

#include "support/data.hpp"
#include "support/expect.hpp"

namespace ferry {
namespace {

bool match(auto got, auto want, auto... tolerance) {
  return static_cast<bool>(compare(std::array{got}, std::array{want}, tolerance...));
}

TEST(Compare, GivesTheCountTheFirstAndTheWorst) {
  std::ostringstream text;
  text << compare(std::array{1.0F, 2.5F, 3.0F, -0.1F}, std::vector{1.0F, 2.0F, 3.0F, 4.0F});
  EXPECT_EQ(text.str(),
            "2 of 4 elements differ\n"
            "  first at 1: got 2.5, want 2\n"
            "  worst at 3: got -0.1, want 4\n");
}

TEST(Compare, FailsAnErrorOfEitherSign) {
  EXPECT_TRUE(match(1.000001F, 1.0F) && match(0.999999F, 1.0F));
  for (const float want : {1.0F, -1.0F, 1e-9F, 1e30F}) {
    EXPECT_FALSE(match(want * 1.001F, want));
    EXPECT_FALSE(match(want * 0.999F, want));
    EXPECT_FALSE(match(0.0F, want));
  }
  EXPECT_FALSE(match(1 + 1e-9, 1.0));
  EXPECT_FALSE(match(1e308, -1e308));
}

TEST(Compare, HasRulesForNanInfinityAndZero) {
  const Tolerance loose{.relative = 1e9, .absolute = 1e9};
  EXPECT_FALSE(match(NAN, 1.0F, loose));
  EXPECT_FALSE(match(1.0F, NAN, loose));
  EXPECT_FALSE(match(1.0F, INFINITY, loose));
  EXPECT_FALSE(match(-INFINITY, INFINITY, loose));
  EXPECT_TRUE(match(NAN, -NAN) && match(INFINITY, INFINITY) && match(-0.0F, 0.0F));
  EXPECT_SAYS(to_string(compare(std::array{INFINITY, NAN, 5.0F}, std::array<float, 3>{})),
              "worst at 1: got nan");
}

TEST(Compare, TakesATolerance) {
  EXPECT_TRUE(match(0.05, 0.0, Tolerance{.absolute = 0.1}));
  EXPECT_TRUE(match(109.0, 100.0, Tolerance{.relative = 0.1}));
  EXPECT_FALSE(match(111.0, 100.0, Tolerance{.relative = 0.1}));
  EXPECT_FALSE(match(std::nextafter(1.0, 2.0), 1.0, Tolerance::exact()));
  EXPECT_REFUSED(match(1.0, 1.0, Tolerance{.relative = -1}), "negative");
  EXPECT_REFUSED(match(1.0, 1.0, Tolerance{.absolute = NAN}), "finite");
}

TEST(Compare, KeepsEveryBitOfAnInteger) {
  EXPECT_SAYS(to_string(compare(std::array{UINT64_MAX}, std::array{UINT64_MAX - 1})),
              "got 18446744073709551615, want 18446744073709551614");
  EXPECT_SAYS(to_string(compare(std::array<std::int8_t, 1>{-128}, std::array<std::int8_t, 1>{65})),
              "got -128, want 65");
}

TEST(Compare, FailsSizesThatDiffer) {
  const Report report = compare(std::array{1, 2}, std::array{1, 2, 3});
  EXPECT_FALSE(report);
  EXPECT_EQ(to_string(report), "sizes differ: got 2 elements, want 3\n");
  EXPECT_TRUE(compare(std::vector<int>(), std::vector<int>()));
}

TEST(Compare, FindsPlantedErrorsInLargeArrays) {
  test::Random random(3);
  for (int round = 0; round < 20; ++round) {
    const std::vector<int> want = random.numbers<int>(random.between(1, 400'000));
    std::vector<int> got = want;
    for (int i = 0; i <= round; ++i)
      got[random.between(0, got.size() - 1)] ^= 1 << random.between(0, 30);

    std::vector<std::int64_t> errors(want.size());
    for (std::size_t i = 0; i < want.size(); ++i)
      errors[i] = std::abs(std::int64_t{got[i]} - want[i]);
    const Report report = compare(got, want);
    EXPECT_EQ(report.mismatches,
              errors.size() - static_cast<std::size_t>(std::ranges::count(errors, 0)));
    EXPECT_EQ(report.first.value_or(Mismatch()).index,
              std::ranges::mismatch(got, want).in1 - got.begin());
    EXPECT_EQ(report.worst.value_or(Mismatch()).index,
              std::ranges::max_element(errors) - errors.begin());
  }
}

TEST(Measure, RunsTheContendersInTurns) {
  const Queue queue = Device::open("cpu").default_queue();
  std::string order;
  const auto contender = [&](char name) -> Work {
    return [&order, name](std::size_t run) { order += name + std::to_string(run); };
  };
  EXPECT_EQ(
      measure(queue, {contender('a'), contender('b')}, {.samples = 1, .runs_per_sample = 2}).size(),
      2U);
  const std::string round = "a1a0a1b1b0b1";
  EXPECT_EQ(order, round + round + round);
  EXPECT_REFUSED(measure(queue, {}, {.samples = 0}), "at least one sample");
}

}  // namespace
}  // namespace ferry
