// Has the effect of -U__CUDA_NO_HALF_OPERATORS__, with no second precompiled header for that flag.
#include <cuda_fp16.h>

#undef __CUDA_NO_HALF_OPERATORS__
FERRY_SIM_NARROW_OPERATORS(__half, , , __half(1))
