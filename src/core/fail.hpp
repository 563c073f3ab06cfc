#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <ferry/error.hpp>
#include <string>
#include <string_view>

namespace ferry {

[[noreturn]] void fail(Error::Kind kind, std::string problem, std::string advice = {});

/// Fails because of what the caller passed.
[[noreturn]] void refuse(std::string problem, std::string advice = {});

/// Returns a * b. On overflow it throws an Error that says that `what` does not fit in 64 bits.
std::size_t checked_product(std::size_t a, std::size_t b, std::string_view what);

}  // namespace ferry
