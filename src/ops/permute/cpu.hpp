#pragma once

#include <cstddef>

#include "ops/permute/plan.hpp"

namespace ferry::ops {

void run_tiles_on_cpu(const Plan& plan, std::byte* out, const std::byte* in);

}  // namespace ferry::ops
