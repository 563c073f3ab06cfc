// What the default tolerance excuses in sums that cancel, and what it must never excuse.
#include <cmath>
#include <functional>

#include "support/data.hpp"
#include "support/expect.hpp"

namespace ferry {
namespace {

enum class Terms { normal, uniform };

/// A float32 matrix product, summed in three ways.
struct Product {
  Product(std::size_t row_count, std::size_t column_count, std::size_t depth, Terms terms,
          std::uint64_t seed)
      : rows(row_count), columns(column_count) {
    std::mt19937_64 random(seed);
    std::normal_distribution<float> normal;
    std::uniform_real_distribution<float> uniform;
    std::vector<float> operands((rows + columns) * depth);
    for (float& value : operands) value = terms == Terms::normal ? normal(random) : uniform(random);
    for (std::size_t i = 0; i < rows * columns; ++i)
      add_element(&operands[i / columns * depth], &operands[(rows + i % columns) * depth], depth);
  }

  void add_element(const float* a, const float* b, std::size_t depth) {
    double wide = 0;
    float sum = 0;
    float tile = 0;
    float tiles = 0;
    for (std::size_t k = 0; k < depth; ++k) {
      wide += double{a[k]} * b[k];
      sum += a[k] * b[k];
      tile += a[k] * b[k];
      if (k % 32 == 31) tiles += std::exchange(tile, 0);
    }
    exact.push_back(static_cast<float>(wide));
    serial.push_back(sum);
    tiled.push_back(tiles + tile);
  }

  /// A function of an element's value, its row and its column.
  using Change = std::function<float(float, std::size_t, std::size_t)>;

  std::vector<float> changed(std::vector<float> values, const Change& change) const {
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = change(values[i], i / columns, i % columns);
    return values;
  }

  std::vector<Shape> shapes() const { return {{rows, columns}, {rows * columns}}; }

  std::size_t rows, columns;
  std::vector<float> exact, serial, tiled;
};

TEST(Cancellation, PassesCorrectProductsOfAnyDepthAndShape) {
  std::uint64_t seed = 0;
  std::size_t excused = 0;
  for (const auto& [rows, columns] : {std::pair{24UL, 24UL}, {3, 3}, {1, 40}, {70, 2}}) {
    for (const std::size_t depth : {3UL, 64UL, 1000UL, 16384UL}) {
      for (const Terms terms : {Terms::normal, Terms::uniform}) {
        const Product product(rows, columns, depth, terms, ++seed);
        SCOPED_TRACE(testing::Message() << rows << " x " << columns << " x " << depth);
        for (const Shape& shape : product.shapes()) {
          EXPECT_THAT(product.serial, matches(product.exact, shape));
          EXPECT_THAT(product.tiled, matches(product.exact, shape));
          EXPECT_THAT(product.tiled, matches(product.serial, shape));
          EXPECT_THAT(product.serial, matches(product.exact, shape, Tolerance{.relative = 1e-4}));
        }
        const Report strict =
            compare(product.serial, product.exact, Tolerance{.relative = 1e-5, .nearby = 0});
        EXPECT_EQ(compare(product.serial, product.exact).excused, strict.mismatches);
        excused += strict.mismatches;
      }
    }
  }
  EXPECT_GT(excused, 50U);
}

/// Each puts element [20, 12] among masks, or beside elements of a far larger scale.
const std::vector<std::pair<const char*, Product::Change>> surroundings{
    {"a small row", [](float x, auto i, auto) { return i == 20 ? x / 4096 : x; }},
    {"a small column", [](float x, auto, auto j) { return j == 12 ? x / 4096 : x; }},
    {"a large row", [](float x, auto i, auto) { return i == 21 ? x * 4096 : x; }},
    {"a large column", [](float x, auto, auto j) { return j == 13 ? x * 4096 : x; }},
    {"channels", [](float x, auto, auto j) { return j % 4 == 0 ? x : x * 4096; }},
    {"a causal mask", [](float x, auto i, auto j) { return j > i ? -1e9F : x; }},
    {"an added mask", [](float x, auto i, auto j) { return j > i ? x - 1e6F : x; }},
    {"nearly all masked",
     [](float x, auto i, auto j) { return (i * 7 + j) % 19 != 0 ? -3e38F : x; }},
    {"infinite masks", [](float x, auto, auto j) { return j > 12 ? -INFINITY : x; }},
};

TEST(Cancellation, IsJudgedAtEachElementsOwnScale) {
  Product product(40, 48, 1024, Terms::normal, 1);
  product.serial[20 * 48 + 12] = product.exact[20 * 48 + 12] = 20;  // It has not cancelled.
  const std::vector<float> one_wrong = product.changed(
      product.serial, [](float x, auto i, auto j) { return i == 20 && j == 12 ? x * 1.001F : x; });
  for (const auto& [name, change] : surroundings) {
    const std::vector<float> want = product.changed(product.exact, change);
    for (const Shape& shape : product.shapes()) {
      SCOPED_TRACE(testing::Message() << name << ", " << to_string(shape));
      EXPECT_THAT(product.changed(product.serial, change), matches(want, shape));
      const Report report = compare(product.changed(one_wrong, change), want, shape);
      EXPECT_EQ(report.mismatches, 1U);
      EXPECT_EQ(report.worst.value_or(Mismatch()).index, 20U * 48 + 12);
      EXPECT_NE(report.cause, Cause::rounding);
    }
  }
}

TEST(Cancellation, MustBeRare) {
  // These small elements follow no row or column, and their errors are no larger than the rest's.
  const Product product(40, 48, 1024, Terms::normal, 2);
  const auto shrunk = [](float factor) {
    return [=](float x, std::size_t i, std::size_t j) {
      return (i * i + j * 7) % 97 == 0 ? x * factor : x;
    };
  };
  for (const Shape& shape : product.shapes()) {
    for (const float factor : {1e-7F, 1e-6F, 1e-5F}) {
      EXPECT_FALSE(compare(product.changed(product.serial, shrunk(2 * factor)),
                           product.changed(product.exact, shrunk(factor)), shape));
    }
  }
}

TEST(Cancellation, NeedsRoundingErrorsElsewhereAndNeverExcusesThePoison) {
  Product product(8, 8, 1024, Terms::normal, 3);
  product.exact[7] = 1e-6F;
  const auto passes = [&](std::vector<float> got, float value) {
    got[7] = value;
    return static_cast<bool>(compare(got, product.exact));
  };
  EXPECT_TRUE(passes(product.serial, -3e-6F));
  EXPECT_TRUE(passes(product.serial, 0));
  EXPECT_FALSE(passes(product.serial, 1e-2F));
  EXPECT_FALSE(passes(product.serial, std::bit_cast<float>(0xA5A5A5A5)));
  EXPECT_FALSE(passes(product.exact, -3e-6F));
}

TEST(Cancellation, ExcusesNoErrorsOfElementsThatHaveNotCancelled) {
  const Product product(40, 48, 4096, Terms::uniform, 4);
  EXPECT_FALSE(
      compare(product.changed(product.serial,
                              [](float x, auto i, auto) { return i == 9 ? x * 1.00002F : x; }),
              product.exact));
}

TEST(Cancellation, InResultsOfOneSignMustShowInTheSmallestOnes) {
  Product sums(40, 48, 1024, Terms::uniform, 7);
  sums.exact[500] = 1e-5F;
  sums.serial[500] = 2e-5F;
  EXPECT_EQ(compare(sums.serial, sums.exact, {40, 48}).mismatches, 1U);

  const Product product(40, 48, 1024, Terms::normal, 8);
  const auto magnitude = [](float x, auto, auto) { return std::abs(x); };
  const Report report = compare(product.changed(product.serial, magnitude),
                                product.changed(product.exact, magnitude), {40, 48});
  EXPECT_TRUE(report) << report;
  EXPECT_GT(report.excused, 0U);
}

TEST(Cancellation, DoesNotExcuseARowOfPadding) {
  const Product product(40, 48, 1024, Terms::normal, 9);
  const auto padded = [](float padding) {
    return [=](float x, std::size_t i, std::size_t) { return i == 20 ? padding : x; };
  };
  EXPECT_EQ(compare(product.changed(product.serial, padded(1e-5F)),
                    product.changed(product.exact, padded(0)), {40, 48})
                .mismatches,
            48U);
}

TEST(Cancellation, DoesNotExcuseAMaskThatLeaks) {
  const Product product(40, 48, 1024, Terms::normal, 10);
  const auto rectified = [](float least) {
    return [=](float x, auto, auto) { return std::max(x, least); };
  };
  const std::vector<float> want = product.changed(product.exact, rectified(0));
  for (const Shape& shape : product.shapes()) {
    EXPECT_THAT(product.changed(product.serial, rectified(0)), matches(want, shape));
    EXPECT_EQ(compare(product.changed(product.serial, rectified(1e-5F)), want, shape).mismatches,
              static_cast<std::size_t>(std::ranges::count(want, 0)));
  }
}

TEST(Cancellation, DoesNotExcuseAnOffsetOrADroppedBias) {
  const Product product(64, 64, 1, Terms::normal, 11);
  const auto stored = [&](const Product::Change& change) {
    std::vector<BFloat16> values;
    for (const float value : product.changed(product.exact, change)) values.emplace_back(value);
    return values;
  };
  const auto plain = [](float x, auto, auto) { return x; };
  EXPECT_FALSE(compare(stored([](float x, auto, auto) { return x + 2e-3F; }), stored(plain)));
  const auto with_bias = [](float x, auto, auto j) { return x + (j % 3 == 0 ? 2e-3F : -2e-3F); };
  EXPECT_FALSE(compare(stored(plain), stored(with_bias), {64, 64}));
}

TEST(Cancellation, MayBeCommonInAnActivation) {
  const Product product(64, 64, 64, Terms::normal, 12);
  const auto gelu = []<class T>(T x) {
    return x / 2 * (1 + std::tanh(T(0.7978845608028654) * (x + T(0.044715) * x * x * x)));
  };
  const std::vector<float> want = product.changed(
      product.exact, [&](float x, auto, auto) { return static_cast<float>(gelu(double{x / 4})); });
  const auto leaky = [](float x, auto, auto) { return x > 0 ? x : x / 100; };
  const auto in_float = [&](float x, auto, auto) { return gelu(x / 4); };
  const auto with_tail_doubled = [&](float x, auto, auto) {
    return gelu(x / 4) * (x < -16 ? 2 : 1);
  };
  for (const Shape& shape : product.shapes()) {
    EXPECT_THAT(product.changed(product.exact, in_float), matches(want, shape));
    EXPECT_FALSE(compare(product.changed(product.exact, with_tail_doubled), want, shape));
  }
  EXPECT_THAT(product.changed(product.serial, leaky),
              matches(product.changed(product.exact, leaky), {64, 64}));
}

TEST(Cancellation, IsSeenThroughSixteenBitResults) {
  std::vector<Half> want;
  for (const float value : Product(8, 8, 64, Terms::normal, 5).exact) want.emplace_back(value);
  std::vector<Half> got = want;
  want[7] = Half(2e-5);
  got[7] = Half(2.3e-5);
  EXPECT_EQ(compare(got, want).excused, 1U);
  got[7] = Half(2e-3);
  EXPECT_FALSE(compare(got, want));
}

TEST(Cancellation, ThatTheDefaultExcusesAWiderToleranceExcusesToo) {
  // Errors of many sizes on a few numbers of many sizes, so that verdicts lie near the limits.
  std::mt19937_64 random(6);
  std::normal_distribution<float> normal;
  std::size_t excused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::vector<float> want(2 + random() % 30);
    std::vector<float> got;
    for (float& value : want) {
      value = normal(random) * std::exp(normal(random));
      got.push_back(value + 2e-6F * normal(random) * std::exp(normal(random)));
    }
    const Report usual = compare(got, want);
    excused += usual.excused;
    for (const Tolerance& wider : {Tolerance{.relative = 1.1e-5}, Tolerance{.relative = 3e-5},
                                   Tolerance{.relative = 1e-5, .absolute = 1e-6, .ulps = 100}})
      ASSERT_LE(compare(got, want, wider).mismatches, usual.mismatches) << "round " << round;
  }
  EXPECT_GT(excused, 3000U);
}

}  // namespace
}  // namespace ferry
