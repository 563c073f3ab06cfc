#pragma once

#include <ferry_sim/intrinsics.h>

#include "executor/abi.hpp"

// What each thread of the operating system knows of the kernel that it runs. A program or a shared
// library has its own copy. The names are CUDA's, so that they can be used in a debugger.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
#pragma GCC visibility push(hidden)
extern constinit thread_local ferry_sim::Index threadIdx, blockIdx, blockDim, gridDim;
extern constinit thread_local ferry_sim::Block* ferry_block;
#pragma GCC visibility pop
}
// NOLINTEND(readability-identifier-naming)
