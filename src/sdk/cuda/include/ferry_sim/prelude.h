// The compiler puts this before each CUDA source, and the matching `pop` of the pragma after it.
// There is no include guard: a precompiled header does not keep the pragma, so this file is read
// again after one.
#include <cuda_runtime.h>

// See compiler/frontend/leniency.cpp.
#pragma clang attribute ferry.push(__attribute__((ferry_as_under_nvcc)), \
                                       apply_to = any(function, variable))
