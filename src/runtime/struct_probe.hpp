#pragma once

#include <span>

#include "backends/backend.hpp"
#include "runtime/struct_layout.hpp"
#include "source/structs.hpp"

namespace ferry::detail {

/// Compiles the source again with a kernel that describes those structs, and runs that. A struct
/// that the compiler cannot describe gets as much as it can: its size alone, or nothing.
std::vector<KernelStruct> probe_structs(backend::Device& device, const source::Unit& unit,
                                        const std::vector<std::string>& flags,
                                        std::span<const source::StructDefinition> structs);

}  // namespace ferry::detail
