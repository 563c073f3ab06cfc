// The types of cuBLAS and cuBLASLt, with NVIDIA's values.
#pragma once

#include <cuComplex.h>
#include <cuda_runtime.h>
#include <stdint.h>
#include <stdio.h>

#if defined(__cplusplus) && __cplusplus >= 201402L
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

// Programs test this macro to learn whether cuBLAS's header has been included.
#define CUBLAS_API_H_
#define CUBLAS_VER_MAJOR 13
#define CUBLAS_VER_MINOR 1
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 130100
#define CUBLASWINAPI

// X(name, number, text)
#define FERRY_SIM_BLAS_STATUSES(X)                                                   \
  X(CUBLAS_STATUS_SUCCESS, 0, "success")                                             \
  X(CUBLAS_STATUS_NOT_INITIALIZED, 1, "the library was not initialized")             \
  X(CUBLAS_STATUS_ALLOC_FAILED, 3, "the resource allocation failed")                 \
  X(CUBLAS_STATUS_INVALID_VALUE, 7,                                                  \
    "an unsupported value or parameter was passed to the function")                  \
  X(CUBLAS_STATUS_ARCH_MISMATCH, 8,                                                  \
    "the function requires an architectural feature absent from the device")         \
  X(CUBLAS_STATUS_MAPPING_ERROR, 11, "an access to GPU memory space failed")         \
  X(CUBLAS_STATUS_EXECUTION_FAILED, 13, "the function failed to launch on the GPU")  \
  X(CUBLAS_STATUS_INTERNAL_ERROR, 14, "an internal operation failed")                \
  X(CUBLAS_STATUS_NOT_SUPPORTED, 15, "the requested functionality is not supported") \
  X(CUBLAS_STATUS_LICENSE_ERROR, 16, "the license check failed")
FERRY_SIM_ENUM(cublasStatus_t, FERRY_SIM_BLAS_STATUSES(FERRY_SIM_ERROR_CODE));

FERRY_SIM_HANDLE(cublasContext, cublasHandle_t);
typedef cudaDataType cublasDataType_t;
FERRY_SIM_ENUM(cublasOperation_t, CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C, CUBLAS_OP_CONJG,
               CUBLAS_OP_HERMITAN = 2);
FERRY_SIM_ENUM(cublasFillMode_t, CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER,
               CUBLAS_FILL_MODE_FULL);
FERRY_SIM_ENUM(cublasDiagType_t, CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT);
FERRY_SIM_ENUM(cublasSideMode_t, CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT);
FERRY_SIM_ENUM(cublasPointerMode_t, CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE);
FERRY_SIM_ENUM(cublasAtomicsMode_t, CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED);
FERRY_SIM_ENUM(cublasMath_t, CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH,
               CUBLAS_TF32_TENSOR_OP_MATH, CUBLAS_FP32_EMULATED_BF16X9_MATH,
               CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16);
FERRY_SIM_ENUM(cublasComputeType_t, CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_16F_PEDANTIC,
               CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_32F_PEDANTIC, CUBLAS_COMPUTE_64F,
               CUBLAS_COMPUTE_64F_PEDANTIC, CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32I_PEDANTIC,
               CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF,
               CUBLAS_COMPUTE_32F_FAST_TF32 = 77, CUBLAS_COMPUTE_32F_EMULATED_16BFX9);
FERRY_SIM_ENUM(
    cublasGemmAlgo_t, CUBLAS_GEMM_DFALT = -1, CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_ALGO0,
    CUBLAS_GEMM_ALGO1, CUBLAS_GEMM_ALGO2, CUBLAS_GEMM_ALGO3, CUBLAS_GEMM_ALGO4, CUBLAS_GEMM_ALGO5,
    CUBLAS_GEMM_ALGO6, CUBLAS_GEMM_ALGO7, CUBLAS_GEMM_ALGO8, CUBLAS_GEMM_ALGO9, CUBLAS_GEMM_ALGO10,
    CUBLAS_GEMM_ALGO11, CUBLAS_GEMM_ALGO12, CUBLAS_GEMM_ALGO13, CUBLAS_GEMM_ALGO14,
    CUBLAS_GEMM_ALGO15, CUBLAS_GEMM_ALGO16, CUBLAS_GEMM_ALGO17, CUBLAS_GEMM_ALGO18,
    CUBLAS_GEMM_ALGO19, CUBLAS_GEMM_ALGO20, CUBLAS_GEMM_ALGO21, CUBLAS_GEMM_ALGO22,
    CUBLAS_GEMM_ALGO23, CUBLAS_GEMM_DFALT_TENSOR_OP = 99, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
    CUBLAS_GEMM_ALGO0_TENSOR_OP, CUBLAS_GEMM_ALGO1_TENSOR_OP, CUBLAS_GEMM_ALGO2_TENSOR_OP,
    CUBLAS_GEMM_ALGO3_TENSOR_OP, CUBLAS_GEMM_ALGO4_TENSOR_OP, CUBLAS_GEMM_ALGO5_TENSOR_OP,
    CUBLAS_GEMM_ALGO6_TENSOR_OP, CUBLAS_GEMM_ALGO7_TENSOR_OP, CUBLAS_GEMM_ALGO8_TENSOR_OP,
    CUBLAS_GEMM_ALGO9_TENSOR_OP, CUBLAS_GEMM_ALGO10_TENSOR_OP, CUBLAS_GEMM_ALGO11_TENSOR_OP,
    CUBLAS_GEMM_ALGO12_TENSOR_OP, CUBLAS_GEMM_ALGO13_TENSOR_OP, CUBLAS_GEMM_ALGO14_TENSOR_OP,
    CUBLAS_GEMM_ALGO15_TENSOR_OP, CUBLAS_GEMM_AUTOTUNE = 999);

FERRY_SIM_LIBRARY_API(const char*, cublasGetStatusName, cublasStatus_t status);
FERRY_SIM_LIBRARY_API(const char*, cublasGetStatusString, cublasStatus_t status);
