#include <numeric>

#include "compare/faulty_arrays.hpp"
#include "support/data.hpp"
#include "support/expect.hpp"

namespace ferry {
namespace {

class Causes : public testing::TestWithParam<Cause> {};

INSTANTIATE_TEST_SUITE_P(, Causes,
                         testing::Values(Cause::unwritten, Cause::transposed, Cause::shifted,
                                         Cause::scaled, Cause::byte_order, Cause::not_finite,
                                         Cause::rounding, Cause::edge, Cause::reordered,
                                         Cause::unknown),
                         [](const auto& cause) {
                           std::string name = to_string(cause.param);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST_P(Causes, AreNamedAndNeverMistaken) {
  const char* const asked = std::getenv("FERRY_TEST_SEEDS");
  const std::size_t seeds = asked ? std::stoul(asked) : 100;
  std::size_t faulty = 0;
  std::size_t named = 0;
  for (std::size_t seed = 0; seed < seeds; ++seed) {
    const test::FaultyArrays arrays = test::make_fault(GetParam(), seed);
    const Report report = detail::compare(arrays.type, arrays.got, arrays.want, arrays.shape, {});
    if (report) continue;  // Two equal elements have changed places, say.
    ++faulty;
    named += report.cause == GetParam();
    EXPECT_TRUE(report.cause == GetParam() || report.cause == Cause::unknown)
        << "seed " << seed << ", " << arrays.recipe << report;
    if (asked && report.cause != GetParam())
      std::cout << seed << ", " << arrays.recipe << report.cause << "\n";
  }
  if (asked) std::cout << GetParam() << ": " << named << " of " << faulty << "\n";
  EXPECT_GE(faulty * 100, seeds * 95);
  EXPECT_GE(named * 100, faulty * 98);
}

/// Compares a matrix with one whose element [i, j] is fault(the matrix, i, j).
template <class T = float>
std::string explain(std::size_t rows, std::size_t columns, const auto& fault,
                    bool is_flat = false) {
  std::vector<T> want = test::Random(1).numbers<T>(rows * columns);
  std::vector<T> got(want.size());
  const auto at = [&](std::size_t i, std::size_t j) {
    return want[(i * columns + j) % want.size()];
  };
  for (std::size_t i = 0; i < got.size(); ++i)
    got[i] = static_cast<T>(fault(at, i / columns, i % columns));
  const Report report = compare(got, want, is_flat ? Shape{got.size()} : Shape{rows, columns});
  return to_string(report.cause) + ": " + report.particulars;
}

#define FAULT(value) [](const auto& at, std::size_t i, std::size_t j) { return value; }

TEST(Particulars, OfUnwritten) {
  EXPECT_EQ(explain(50, 40, FAULT(j == 7 ? -1 : at(i, j))),
            "unwritten: column 7 was never written: it holds -1");
  EXPECT_EQ(
      explain(50, 40,
              FAULT(i == 9       ? 0
                    : i + j == 0 ? 5
                                 : at(i, j))),
      "unwritten: 40 elements were never written: they hold zero. 1 more is wrong in other ways");
  EXPECT_SAYS(explain(50, 40, FAULT(std::min(at(i, j), 1e6F))), "clamped", "cut off above 1");
}

TEST(Particulars, OfTransposed) {
  EXPECT_EQ(explain(300, 300, FAULT(at(j, i))),
            "transposed: the result is the expected matrix transposed");
  EXPECT_SAYS(explain(30, 70, FAULT(at((i * 70 + j) % 30, (i * 70 + j) / 30)), true),
              "taken as 30 x 70, transposed");
  EXPECT_SAYS(explain(64, 64, FAULT(i < 8 ? at(j, i) : at(i, j))), "transposed",
              "in rows 0 to 7 only");
  EXPECT_SAYS(explain(64, 96, FAULT(at(i / 32 * 32 + j % 32, j / 32 * 32 + i % 32))),
              "tiles of 32 x 32 are each transposed");
  EXPECT_SAYS(explain(64, 64, FAULT(at(j / 16 * 16 + i % 16, i / 16 * 16 + j % 16))),
              "tiles of 16 x 16 are in transposed places");
  EXPECT_SAYS(explain(20, 30, FAULT(at(0, i * 20 + j))),
              "rows are read 20 elements apart, and not 30");
}

TEST(Particulars, OfShifted) {
  EXPECT_EQ(explain(50, 40, FAULT(j == 39 ? 0 : at(i, j + 1))),
            "shifted: off by one column: [i, j] holds what is expected at [i, j + 1]");
  EXPECT_SAYS(explain(50, 40, FAULT(at((i + 48) % 50, (j + 1) % 40))),
              "off by 2 rows and one column", "[i - 2, j + 1]", "wrap round");
  EXPECT_SAYS(explain(900, 900, FAULT(at(i, j + 300'001)), true), "off by 300,001 elements");
}

TEST(Particulars, OfScaled) {
  EXPECT_EQ(explain(50, 40, FAULT(at(i, j) * 2)), "scaled: all elements are 2.0 times too large");
  EXPECT_EQ(explain(1, 1, FAULT(at(i, j) * 32)), "scaled: the element is 32.0 times too large");
  EXPECT_SAYS(explain(50, 40, FAULT(at(i, j) / 255)), "255.0 times too small");
  EXPECT_SAYS(explain(50, 40, FAULT(i == 3 ? -at(i, j) : at(i, j))), "row 3 has the wrong sign");
  EXPECT_SAYS(explain<double>(50, 40, FAULT(at(i, j) - 0.25)), "the expected minus 0.25");
  EXPECT_SAYS(explain<short>(50, 40, FAULT(at(i, j) / 4)), "4.0 times too small");
}

TEST(Particulars, OfTheRest) {
  EXPECT_SAYS(explain<double>(50, 40, FAULT(static_cast<float>(at(i, j)))), "rounding",
              "rounded to float32");
  EXPECT_EQ(explain(50, 40, FAULT(i == 20 && j == 3 ? NAN : at(i, j))),
            "not-finite: the element at [20, 3] is NaN or infinite");
  EXPECT_EQ(explain(100, 100, FAULT(j >= 96 ? at(i, j) + at(j, i) : at(i, j))),
            "edge: the mismatches are only in the last 4 columns, which tiles of 8 leave over");
  EXPECT_EQ(explain(50, 40, FAULT(at(49 - i, j))), "reordered: the rows are in reverse order");
}

/// Another random number for each index, from 0.5 to 1.5.
float weight(std::size_t index) {
  return 0.5F + static_cast<float>((index + 1) * 0x9E3779B97F4A7C15 >> 54) / 1024;
}

TEST(Particulars, OfAxisScaled) {
  EXPECT_SAYS(explain(50, 40, FAULT(at(i, j) * weight(i))), "axis-scaled: each wrong row",
              "times a factor");
  EXPECT_SAYS(explain(50, 40, FAULT(at(i, j) + 1e6F * weight(j))), "axis-scaled: each wrong column",
              "plus an offset");
  EXPECT_SAYS(explain(50, 40, FAULT(at(i, j) * weight(i)), true),
              "axis-scaled: each wrong run of 40");
  EXPECT_SAYS(explain(50, 40, FAULT(at(i, j) * weight(j)), true), "column, in rows of 40");
  EXPECT_SAYS(explain(50, 40, FAULT(at(i, j) * 2 - 5e5F)),
              "scaled: all elements are the expected times 2, minus 500000");
}

TEST(Particulars, OfAWrongTermAndOfABias) {
  EXPECT_SAYS(explain(50, 40, FAULT(at(i, j) - 1e4F * weight(i) * weight(j + 50))), "wrong-term");
  EXPECT_SAYS(explain(50, 40, FAULT(at(i, j) - 1e4F * weight(i) * weight(j + 50)), true),
              "wrong-term: taken as 50 x 40");
  EXPECT_SAYS(explain(50, 40, FAULT(at(i, j) - 1e3F * weight(i * i * j + j))), "biased", "too low");
  EXPECT_SAYS(explain(50, 40, FAULT(at(i, j) * (1 + 1e-4F * weight(i * i * j + j)))), "biased",
              "too far from zero");
}

TEST(Particulars, OfChannelsInAnotherOrder) {
  EXPECT_EQ(explain(500, 3, FAULT(at(i, 2 - j))), "reordered: the columns are in reverse order");
  EXPECT_EQ(explain(4, 500, FAULT(at((i + 1) % 4, j))),
            "reordered: the rows are in the order 1, 2, 3, 0");
  EXPECT_SAYS(explain(3, 500, FAULT(at(2 - i, j)), true),
              "taken as 3 x 500, the rows are in reverse");
  EXPECT_SAYS(explain(4, 500, FAULT(at((i + 1) % 4, j)), true), "shifted");
  EXPECT_SAYS(explain(500, 3, FAULT(j == 1 ? at(i, j) : at(i, j) * weight(i * i + j))), "unknown");
}

TEST(Cause, OfNanBesideZerosIsOverflowOnlyIfItHitsTheLargest) {
  const auto cause = [](bool hits_largest) {
    std::vector<float> want = test::Random(1).numbers<float>(2000);
    std::vector<float> got = want;
    for (auto row = got.begin(); row < got.end(); row += 80) {
      const auto [least, most] = std::ranges::minmax_element(row, row + 40, {}, fabsf);
      std::fill_n(row, 40, 0);
      *(hits_largest ? most : least) = NAN;
    }
    return compare(got, want, {50, 40}).cause;
  };
  EXPECT_EQ(cause(true), Cause::overflow);
  EXPECT_NE(cause(false), Cause::overflow);
}

TEST(Cause, IsOverflowAndNotRoundingIfANarrowTypeMadeInfinities) {
  EXPECT_SAYS(explain(50, 40, FAULT(static_cast<float>(Half(at(i, j))))),
              "overflow: the data has passed through float16");
}

TEST(Cause, IsNotUnwrittenWhereTheKernelHasWritten) {
  const auto poisoned = std::bit_cast<float>(0xA5A5A5A5);
  const auto zeros_and_poison = [=](const auto& at, std::size_t i, std::size_t j) {
    return i == 49 && j == 39 ? poisoned : i > 45 ? 0 : at(i, j);
  };
  EXPECT_SAYS(explain(50, 40, zeros_and_poison), "constant: 159 elements hold zero");
  EXPECT_SAYS(explain(50, 40, FAULT(j == 7 ? 0.025F : at(i, j))), "constant: column 7 holds 0.025");
  EXPECT_SAYS(explain(50, 40, FAULT(std::abs(at(i, j)) < 5e5F ? 0 : at(i, j))), "constant");
}

TEST(Cause, IsRoundingOnlyIfErrorsAreSmallRandomAndEverywhere) {
#define NOISE (weight(i * i * 977 + j * j * j + i * j) - 1)
  EXPECT_SAYS(explain(50, 40, FAULT(at(i, j) * (1 + 1e-3F * NOISE))), "rounding");
  EXPECT_SAYS(explain(50, 40, FAULT(at(i, j) * (1 + 3e-2F * NOISE))), "unknown");
  EXPECT_SAYS(explain(50, 40, FAULT(at(i, j) * (1 + 1e-3F * (NOISE + 0.25F)))), "unknown");
  EXPECT_SAYS(explain(50, 40, FAULT(at(i, j) * (i % 3 == 1 ? 1 + 1e-3F * NOISE : 1))), "unknown");
  EXPECT_SAYS(explain(50, 40, FAULT(at(i, j) * (1 + 1e-3F * std::sin(at(i, j) / 1e5F)))),
              "unknown");
  EXPECT_SAYS(explain(1, 1, FAULT(at(i, j) * 1.000123F)), "unknown", "off by 0.00012");
}

TEST(Cause, IsNotStatedIfOneElementRefutesIt) {
#define BUT_FOR_ONE(value) FAULT(i == 411 && j == 307 ? 12345.0F : (value))
  EXPECT_SAYS(explain(700, 700, BUT_FOR_ONE(at(j, i))), "unknown");
  EXPECT_SAYS(explain(700, 700, BUT_FOR_ONE(at(i, j + 1))), "unknown");
  EXPECT_SAYS(explain(700, 700, BUT_FOR_ONE(at(i, j) * 2)), "unknown");
  EXPECT_SAYS(explain(700, 700, BUT_FOR_ONE(at(i, j) * (j % 2 == 0 ? 1.0001F : 0.9999F))),
              "unknown");
  EXPECT_SAYS(explain(700, 700, BUT_FOR_ONE(i < 100 ? NAN : at(i, j))), "unknown");
  EXPECT_SAYS(explain(700, 700, BUT_FOR_ONE(j == 0 ? at(i, j) + at(j, i) : at(i, j))), "unknown");
  EXPECT_SAYS(explain(700, 700, BUT_FOR_ONE(at(699 - i, j))), "unknown");
  EXPECT_SAYS(explain(700, 700, BUT_FOR_ONE(at(i, j) * weight(i))), "unknown");
  EXPECT_SAYS(explain(700, 700, BUT_FOR_ONE(at(i, j) + 1e4F * (weight(i) - 1) * weight(j))),
              "unknown");
}

TEST(Cause, OfSmallSmoothErrorsIsNoShiftAndNoOffset) {
  std::vector<float> want(5000);
  std::vector<float> out_of_phase(want.size());
  std::vector<float> from_series(want.size());
  for (std::size_t i = 0; i < want.size(); ++i) {
    const float x = 20 * static_cast<float>(i) / 4999;
    want[i] = std::sin(x);
    out_of_phase[i] = std::sin(x + 1e-3F);
    from_series[i] = x < 1 ? x - x * x * x / 6 + x * x * x * x * x / 120 : want[i];
  }
  EXPECT_EQ(compare(out_of_phase, want).cause, Cause::unknown);
  EXPECT_THAT(compare(from_series, want).cause,
              testing::AnyOf(Cause::unknown, Cause::biased, Cause::edge));
}

TEST(Cause, OfARampIsTheOneThatExplainsItsEndsToo) {
  std::vector<int> want(1000);
  std::iota(want.begin(), want.end(), 1);
  std::vector<int> got = want;
  std::ranges::rotate(got, got.begin() + 1);
  EXPECT_EQ(compare(got, want).cause, Cause::shifted);
  std::iota(got.begin(), got.end(), 2);
  EXPECT_EQ(compare(got, want).cause, Cause::scaled);
  got.back() = want.back();
  EXPECT_EQ(compare(got, want).cause, Cause::shifted);
}

TEST(Cause, AtZerosIsNoByteOrder) {
  std::vector<float> want = test::Random(1).numbers<float>(1000);
  for (float& value : want) value = std::max(value, 0.0F);
  for (const float stray : {NAN, INFINITY}) {
    std::vector<float> got = want;
    std::ranges::replace(got, 0.0F, stray);
    EXPECT_EQ(compare(got, want).cause, Cause::not_finite);
  }
}

TEST(Cause, OfZerosOfEitherSignIsUnwritten) {
  EXPECT_EQ(explain(50, 40, FAULT(at(i, j) * (i < 48))),
            "unwritten: rows 48 to 49 were never written: they hold zero");
}

}  // namespace
}  // namespace ferry
