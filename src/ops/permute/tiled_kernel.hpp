#pragma once

#include <string>

#include "ops/permute/model.hpp"

namespace ferry::ops {

/// The constants of tiled_kernel.cu, as "NAME=VALUE;NAME=VALUE".
std::string tile_defines(const Problem& problem, const BlockWork& work, const Digits& order,
                         std::size_t threads);

}  // namespace ferry::ops
