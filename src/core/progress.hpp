#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <string_view>

#include "core/unicode.hpp"

namespace ferry {

/// Tells someone who is waiting at a terminal what is going on. A log or a pipe gets nothing.
inline void show_progress(std::string_view text) {
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "ferry: {}\n", printable(text));
}

}  // namespace ferry
