#pragma once

#include <gmock/gmock.h>

#include <ferry/error.hpp>
#include <functional>
#include <initializer_list>
#include <string_view>

namespace test {

using Kind = ferry::Error::Kind;

/// Whether all these phrases are in the text, however its lines are wrapped.
testing::AssertionResult says(std::string_view text,
                              std::initializer_list<std::string_view> phrases);

/// Whether `call` throws a ferry::Error of this kind with all these phrases in its message.
testing::AssertionResult fails(const std::function<void()>& call, Kind kind,
                               std::initializer_list<std::string_view> phrases);

}  // namespace test

#define EXPECT_SAYS(text, ...) EXPECT_TRUE(test::says(text, {__VA_ARGS__}))
#define EXPECT_FAILS(call, kind, ...) \
  EXPECT_TRUE(test::fails([&] { static_cast<void>(call); }, test::Kind::kind, {__VA_ARGS__}))
#define EXPECT_REFUSED(call, ...) EXPECT_FAILS(call, bad_argument, __VA_ARGS__)
