#pragma once

#include "ops/reduce/pass.hpp"

namespace ferry::ops {

/// `y` is null unless it is a dot product. The result does not depend on the number of threads.
void reduce_on_cpu(std::byte* out, const std::byte* x, const std::byte* y,
                   const std::vector<Slabs>& steps, PassTypes types);

}  // namespace ferry::ops
