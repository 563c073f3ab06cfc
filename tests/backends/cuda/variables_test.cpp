#include "backends/cuda/variables.hpp"

#include <gtest/gtest.h>

namespace ferry::backend::cuda {
namespace {

TEST(PtxVariables, AreTheUsersInGlobalMemory) {
  EXPECT_TRUE(has_variables(".visible .global .align 4 .b8 table[8] = {1};"));
  for (const char* const line :
       {".global .align 1 .b8 $str[2] = {97};", ".const .align 4 .u32 scale;",
        ".extern .global .u32 other;", "\tld.global .u32 %r1, [%rd1];"})
    EXPECT_FALSE(has_variables(line)) << line;
}

TEST(PtxVariables, TakeTheAddressesThatTheyAreGiven) {
  const std::string ptx =
      ".global .align 4 .u32 add;\n"
      ".global .align 8 .u64 own = generic(add);\n"
      "mov.u64 %rd1, add;\n"
      "ld.global.u32 %r1, [add+4];\n"
      "add.s32 %r1, %r1, 1;\n";
  const auto address_of = [](const std::string& name) {
    return name == "add" ? std::optional<std::uint64_t>(0x700) : std::nullopt;
  };
  EXPECT_EQ(with_variables_at(ptx, address_of),
            ".global .align 8 .u64 own = 0x700;\n"
            "{ .reg .b64 add; mov.b64 add, 0x700; mov.u64 %rd1, add;\n}\n"
            "{ .reg .b64 add; mov.b64 add, 0x700; ld.global.u32 %r1, [add+4];\n}\n"
            "add.s32 %r1, %r1, 1;\n");
  EXPECT_EQ(with_variables_at(".global .u32 own;\n", address_of), std::nullopt);
}

}  // namespace
}  // namespace ferry::backend::cuda
