#pragma once

#include <cstddef>

namespace ferry {

/// What memory is filled with, so that a byte that is never written shows.
constexpr std::byte poison{0xA5};

}  // namespace ferry
