#pragma once

#include "backends/program.hpp"

namespace ferry::backend::opencl {

/// NVIDIA's compiler ignores #line, and so names the lines of Ferry's copies of the user's files.
/// This puts the user's own names and lines in their place.
std::string with_users_lines(std::string_view log, const Source& source);

}  // namespace ferry::backend::opencl
