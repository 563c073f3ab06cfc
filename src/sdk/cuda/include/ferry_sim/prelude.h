// Comes before each CUDA source that Ferry compiles, which ends with the pragma's `pop`. It has no
// include guard, since a precompiled header does not keep the pragma, and so reads this too.
#include <cuda_runtime.h>

// See compiler/frontend/leniency.cpp.
#pragma clang attribute ferry.push(__attribute__((ferry_as_under_nvcc)), \
                                       apply_to = any(function, variable))
