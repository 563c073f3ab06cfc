#pragma once

#include <ferry_sim/narrow_math.h>

FERRY_SIM_NARROW_TYPES(__half, half, 10)
FERRY_SIM_NARROW_MATH(__half)
#ifndef __CUDA_NO_HALF_OPERATORS__
FERRY_SIM_NARROW_OPERATORS(__half, , , __half(1))
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
FERRY_SIM_NARROW_OPERATORS(__half2, 2, b, __half2(1, 1))
#endif

using half = __half;
using half2 = __half2;
using nv_half = __half;
using nv_half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
