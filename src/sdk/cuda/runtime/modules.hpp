#pragma once

#include "executor/abi.hpp"

// The kernels and variables of the program's translation units, which register them when they are
// loaded. What fails throws a Refusal.
namespace ferry::cudart {

/// By the address that host code has for it.
ferry_sim::Kernel& kernel_at(const void* stub);
const ferry_sim::Variable& variable_at(const void* shadow);

/// Gives each variable its initial value again, and each kernel its attributes.
void reload_modules();

}  // namespace ferry::cudart
