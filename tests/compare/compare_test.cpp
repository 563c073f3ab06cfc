#include <gmock/gmock.h>
#include <gtest/gtest-spi.h>
#include <hwy/targets.h>

#include <array>
#include <cmath>
#include <complex>
#include <numeric>
#include <sstream>

#include "support/data.hpp"
#include "support/expect.hpp"

namespace ferry {
namespace {

bool match(auto got, auto want, auto... tolerance) {
  return static_cast<bool>(compare(std::array{got}, std::array{want}, tolerance...));
}

std::vector<float> counting(std::size_t count) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), 1.0F);
  return values;
}

TEST(Compare, SaysHowManyWhereAndWhy) {
  const std::vector<float> want = counting(std::size_t{1000} * 64);
  std::vector<float> got = want;
  std::fill(got.begin() + std::ptrdiff_t{992} * 64, got.end(), 0);
  std::ostringstream text;
  text << compare(got, want, {1000, 64});
  EXPECT_EQ(text.str(), R"(512 of 64,000 elements differ
  first at [992, 0]: got 0, want 63489
  worst at [999, 63]: got 0, want 64000
  within rows 992 to 999
    1,000 x 64: # all wrong, + some, . none
    ................................
    ................................
    ................................
    ++++++++++++++++++++++++++++++++
  cause: unwritten: rows 992 to 999 were never written: they hold zero
  A grid or a loop stops short: round the number of blocks up, and give sizes to copies in bytes.
)");
}

TEST(Compare, IsOneLineInGoogleTest) {
  const std::vector<float> want = counting(6);
  EXPECT_THAT(want, matches(counting(6)));
  const std::array got{1.0F, 4.0F, 2.0F, 5.0F, 3.0F, 6.0F};
  EXPECT_THAT(got, testing::Not(matches(want)));
  EXPECT_THAT(got, matches(want, Tolerance{.absolute = 2}));
  EXPECT_NONFATAL_FAILURE(EXPECT_THAT(got, matches(want, {2, 3})), "cause: transposed");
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
  EXPECT_EQ(report.cause, Cause::shape);
  EXPECT_SAYS(to_string(report), "got 2, want 3",
              "1 element too few, and those that both have match");
  EXPECT_REFUSED(compare(counting(6), counting(6), {2, 2}), "2 x 2 has 4 elements", "has 6");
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

TEST(Compare, CountsStepsAcrossZeroAndPowersOfTwo) {
  const Tolerance two{.ulps = 2};
  const auto stepped = [](float value, int steps) {
    for (; steps > 0; --steps) value = std::nextafter(value, -INFINITY);
    return value;
  };
  for (const float want : {1.0F, -1.5F, 1e-45F, 3e38F}) {
    EXPECT_TRUE(match(stepped(want, 2), want, two)) << want;
    EXPECT_FALSE(match(stepped(want, 3), want, two)) << want;
  }
  EXPECT_FALSE(match(stepped(INFINITY, 1), INFINITY, two));
  EXPECT_TRUE(match(Half(1 + 0x2p-10), Half(1), two) && !match(Half(1 + 0x3p-10), Half(1), two));
  const std::complex<float> one(1, 1);
  EXPECT_TRUE(match(std::complex(stepped(1, 2), 1.0F), one, two));
  EXPECT_FALSE(match(std::complex(1.0F, stepped(1, 3)), one, two));
}

TEST(Compare, JudgesAComplexNumberByItsModulus) {
  EXPECT_TRUE(match(std::complex(1e200, 1e180), std::complex(1e200, 0.0)));
  EXPECT_SAYS(to_string(compare(std::array{std::complex(1.0F, -2.0F)},
                                std::array{std::complex(1.0F, 2.0F)})),
              "got 1-2i, want 1+2i");
}

template <class Narrow>
void expect_rounds_to_even(std::uint16_t infinity) {
  const auto value_of = [](unsigned bits) {
    return double{static_cast<float>(std::bit_cast<Narrow>(static_cast<std::uint16_t>(bits)))};
  };
  for (unsigned bits = 0; bits + 1 < infinity; ++bits) {
    const double tie = (value_of(bits) + value_of(bits + 1)) / 2;
    ASSERT_EQ(Narrow(-value_of(bits)).bits, bits | 0x8000);
    ASSERT_EQ(Narrow(tie).bits, bits + bits % 2);
    ASSERT_EQ(Narrow(std::nextafter(tie, INFINITY)).bits, bits + 1);
  }
  EXPECT_EQ(Narrow(1e300).bits, infinity);
  EXPECT_TRUE(std::isnan(static_cast<float>(Narrow(NAN))));
}

TEST(NarrowFloats, RoundToTheNearestAndTiesToEven) {
  expect_rounds_to_even<Half>(0x7C00);
  expect_rounds_to_even<BFloat16>(0x7F80);
  EXPECT_EQ(Half(1).bits, 0x3C00);
  EXPECT_EQ(Half(65519).bits, 0x7BFF);
  EXPECT_EQ(Half(65520).bits, 0x7C00);
  EXPECT_SAYS(to_string(compare(std::array{Half(0.1)}, std::array{Half(3.14)})),
              "got 0.1, want 3.14");
}

TEST(NarrowFloats, IncludeTheCompilersOwn) {
#ifdef __aarch64__
  using Native = __fp16;
#else
  using Native = _Float16;
#endif
  EXPECT_SAYS(to_string(compare(std::array{static_cast<Native>(0.1F)},
                                std::array{static_cast<Native>(3.14F)})),
              "got 0.1, want 3.14");
}

template <class T>
void expect_plain_verdicts(test::Random& random) {
  const std::size_t count = random.between(1, 3000);
  std::vector<T> want(count);
  std::memcpy(want.data(), random.bytes(count * sizeof(T)).data(), count * sizeof(T));
  std::vector<T> got = want;
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < count; ++i) {
    reinterpret_cast<std::byte*>(&got[i])[random.between(0, sizeof(T) - 1)] ^=
        std::byte{1} << random.between(0, 7);
    using Wide = std::conditional_t<sizeof(T) == 8, double, float>;
    const auto a = static_cast<Wide>(got[i]);
    const auto b = static_cast<Wide>(want[i]);
    const bool is_near = std::isfinite(b) && std::abs(a - b) <= std::abs(b) / 16;
    wrong += !(a == b || is_near || (std::isnan(a) && std::isnan(b)));
  }
  EXPECT_EQ(compare(got, want, Tolerance{.relative = 1.0 / 16, .nearby = 0}).mismatches, wrong);
}

TEST(Compare, AgreesWithAPlainLoopOnEachInstructionSet) {
  test::Random random(5);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    SCOPED_TRACE(hwy::TargetName(target));
    for (int round = 0; round < 5; ++round) {
      expect_plain_verdicts<Half>(random);
      expect_plain_verdicts<BFloat16>(random);
      expect_plain_verdicts<float>(random);
      expect_plain_verdicts<double>(random);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace ferry
