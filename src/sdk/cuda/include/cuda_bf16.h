#pragma once

#include <ferry_sim/narrow_math.h>

FERRY_SIM_NARROW_TYPES(__nv_bfloat16, bfloat16, 7)
FERRY_SIM_NARROW_MATH(__nv_bfloat16)
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
FERRY_SIM_NARROW_OPERATORS(__nv_bfloat16, , , __nv_bfloat16(1))
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
FERRY_SIM_NARROW_OPERATORS(__nv_bfloat162, 2, b, __nv_bfloat162(1, 1))
#endif

using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;

#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
