#pragma once

#include "compiler/passes/ir.hpp"

namespace ferry::compiler {

/// The attribute in which place_shared records the size of a kernel's static shared memory.
constexpr const char* shared_bytes_attribute = "ferry-shared-bytes";

/// The thread-local variables that hold shared memory, with a margin on each side of it.
constexpr const char* static_shared_area = "ferry.shared";
constexpr const char* dynamic_shared_area = "ferry.dynamic_shared";

/// Returns ferry_shared_offset, which place_shared always defines. That function maps a pointer
/// into shared memory to 32 bits, and any other pointer to ~0.
Function& shared_offset_function(Module& module);

}  // namespace ferry::compiler
