#include "executor/printf.hpp"

#include <gtest/gtest.h>

#include <array>
#include <span>

namespace ferry::executor {
namespace {

TEST(KernelPrintf, TakesStarsOnlyForAWidthOrAPrecision) {
  const std::array arguments{5, 3, 7};
  const auto print = [&](const char* format) {
    return format_packed(format, std::as_bytes(std::span(arguments)).data()).text;
  };
  EXPECT_EQ(print("%-*.*d|"), "007  |");
  EXPECT_EQ(print("%0*d"), "00003");
  for (const char* const malformed : {"%2**d", "%2l000d", "%*5d", "%.1.2d"})
    EXPECT_EQ(print(malformed), malformed);
}

}  // namespace
}  // namespace ferry::executor
