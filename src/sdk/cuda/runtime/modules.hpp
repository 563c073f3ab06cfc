#pragma once

#include "executor/abi.hpp"

// The kernels and variables of the program's translation units, which register them when they are
// loaded. These functions fail by throwing a Refusal.
namespace ferry::cudart {

/// These two look up a kernel or a variable by the address that host code has for it.
ferry_sim::Kernel& kernel_at(const void* stub);
const ferry_sim::Variable& variable_at(const void* shadow);

/// Gives each variable its initial value again.
void reload_modules();

}  // namespace ferry::cudart
