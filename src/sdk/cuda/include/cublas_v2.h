// cuBLAS is out of scope. But programs include this and never use it, or use it for these types.
#pragma once

#include <cuComplex.h>
#include <cuda_runtime.h>

#ifdef __cplusplus
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif
