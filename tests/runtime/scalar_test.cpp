#include "runtime/scalar.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <utility>

#include "core/element.hpp"

namespace ferry::detail {
namespace {

template <class To, class From>
std::optional<To> convert(From value) {
  const auto bytes = convert_number(&value, element_type_of<From>(), element_type_of<To>());
  return bytes ? std::optional(load<To>(&*bytes)) : std::nullopt;
}

template <class From, class... To>
bool agrees_with_in_range(From value) {
  return (... &&
          (convert<To>(value) ==
           (std::in_range<To>(value) ? std::optional(static_cast<To>(value)) : std::nullopt)));
}

template <class... Integers>
void check_all_pairs(std::uint64_t bits) {
  EXPECT_TRUE((... && agrees_with_in_range<Integers, Integers...>(static_cast<Integers>(bits))))
      << bits;
}

TEST(Scalar, IntegersConvertExactlyWhenInRange) {
  for (int bit = 0; bit < 64; ++bit) {
    const std::uint64_t edge = std::uint64_t{1} << bit;
    for (const std::uint64_t bits : {edge - 1, edge, edge + 1, -edge - 1, -edge, -edge + 1}) {
      check_all_pairs<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                      std::uint32_t, std::int64_t, std::uint64_t>(bits);
    }
  }
}

TEST(Scalar, OnlyZeroAndOneAreBools) {
  EXPECT_EQ(convert<bool>(1), true);
  EXPECT_EQ(convert<bool>(0.0), false);
  EXPECT_EQ(convert<bool>(2), std::nullopt);
  EXPECT_EQ(convert<int>(true), 1);
}

TEST(Scalar, IntegersAndFloatsConvertOnlyExactly) {
  EXPECT_EQ(convert<float>(16'777'216), 16'777'216.0F);
  EXPECT_EQ(convert<float>(16'777'217), std::nullopt);
  EXPECT_EQ(convert<double>(UINT64_MAX), std::nullopt);
  EXPECT_EQ(convert<int>(-2147483648.0), INT32_MIN);
  EXPECT_EQ(convert<int>(2147483648.0F), std::nullopt);
  EXPECT_EQ(convert<unsigned>(-0.5), std::nullopt);
  EXPECT_EQ(convert<int>(NAN), std::nullopt);
  EXPECT_EQ(convert<int>(INFINITY), std::nullopt);
}

TEST(Scalar, ADoubleRoundsToAFloatUnlessItIsLost) {
  EXPECT_EQ(convert<float>(0.1), 0.1F);
  EXPECT_EQ(convert<float>(-HUGE_VAL), -INFINITY);
  EXPECT_TRUE(std::isnan(convert<float>(std::nan("")).value_or(0)));
  EXPECT_EQ(convert<float>(1e39), std::nullopt);
  EXPECT_EQ(convert<float>(1e-60), std::nullopt);
}

}  // namespace
}  // namespace ferry::detail
