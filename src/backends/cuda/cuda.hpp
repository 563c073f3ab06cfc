#pragma once

#include "backends/backend.hpp"

namespace ferry::backend::cuda {

Inventory list();
std::unique_ptr<Device> open(std::size_t index);

}  // namespace ferry::backend::cuda
