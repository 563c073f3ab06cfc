#pragma once

#include <cstddef>

#include "core/element.hpp"

namespace ferry::ops {

void add_on_cpu(std::byte* sum, const std::byte* a, const std::byte* b, std::size_t count,
                ElementType type);

}  // namespace ferry::ops
