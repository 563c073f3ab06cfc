#pragma once

#include "sdk/cuda/runtime/graph.hpp"

namespace ferry::cudart {

/// Makes a kernel node, which keeps its own copy of the arguments.
NodeContent kernel_node(const cudaKernelNodeParams& kernel, bool is_cooperative);

void require_supported(const cudaLaunchAttribute& attribute);

}  // namespace ferry::cudart
