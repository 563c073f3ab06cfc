#pragma once

#include "compiler/passes/ir.hpp"

namespace ferry::compiler {

/// A kernel's attribute, once place_shared has counted its static shared memory.
constexpr const char* shared_bytes_attribute = "ferry-shared-bytes";

/// The thread-local variables that hold shared memory, with a margin on each side of it.
constexpr const char* static_shared_area = "ferry.shared";
constexpr const char* dynamic_shared_area = "ferry.dynamic_shared";

/// ferry_shared_offset, which place_shared always defines.
Function& shared_offset_function(Module& module);

}  // namespace ferry::compiler
