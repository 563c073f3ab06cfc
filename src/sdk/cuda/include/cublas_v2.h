// Ferry's stand-in for cuBLAS. Matrices are stored by columns.
#pragma once

#include <ferry_sim/blas_types.h>

#define CUBLAS_V2_H_

// Programs also call these by their symbols' names, which end in _v2.
#define FERRY_SIM_BLAS_API(name, ...)                               \
  FERRY_SIM_LIBRARY_API(cublasStatus_t, cublas##name, __VA_ARGS__); \
  FERRY_SIM_LINKAGE cublasStatus_t cublas##name##_v2(__VA_ARGS__) __asm__("ferry_cublas" #name)
#define FERRY_SIM_BLAS(name, ...) FERRY_SIM_BLAS_API(name, cublasHandle_t handle, __VA_ARGS__)

FERRY_SIM_BLAS_API(Create, cublasHandle_t* handle);
FERRY_SIM_BLAS_API(Destroy, cublasHandle_t handle);
FERRY_SIM_BLAS_API(GetProperty, libraryPropertyType property, int* value);
FERRY_SIM_BLAS(GetVersion, int* version);
FERRY_SIM_BLAS(SetWorkspace, void* workspace, size_t bytes);
#define FERRY_SIM_BLAS_SETTING(name, Value) \
  FERRY_SIM_BLAS(Set##name, Value value);   \
  FERRY_SIM_BLAS(Get##name, Value* value)
FERRY_SIM_BLAS_SETTING(Stream, cudaStream_t);
FERRY_SIM_BLAS_SETTING(PointerMode, cublasPointerMode_t);
FERRY_SIM_BLAS_SETTING(MathMode, cublasMath_t);
FERRY_SIM_BLAS_SETTING(AtomicsMode, cublasAtomicsMode_t);

#define FERRY_SIM_BLAS_COPY(name, ...)                                                        \
  FERRY_SIM_BLAS_API(name, __VA_ARGS__, int bytes, const void* from, int from_step, void* to, \
                     int to_step);                                                            \
  FERRY_SIM_BLAS_API(name##Async, __VA_ARGS__, int bytes, const void* from, int from_step,    \
                     void* to, int to_step, cudaStream_t stream)
FERRY_SIM_BLAS_COPY(SetVector, int n);
FERRY_SIM_BLAS_COPY(GetVector, int n);
FERRY_SIM_BLAS_COPY(SetMatrix, int m, int n);
FERRY_SIM_BLAS_COPY(GetMatrix, int m, int n);

// X(the type's letter, the same letter in lower case, the type)
#define FERRY_SIM_REAL_TYPES(X) X(S, s, float) X(D, d, double)
#define FERRY_SIM_COMPLEX_TYPES(X) X(C, c, cuComplex) X(Z, z, cuDoubleComplex)

#define FERRY_SIM_GEMM cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k
#define FERRY_SIM_TRIANGLE cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag

#define FERRY_SIM_PRODUCTS(L, l, T)                                                                \
  FERRY_SIM_BLAS(L##gemm, FERRY_SIM_GEMM, const T* alpha, const T* A, int lda, const T* B,         \
                 int ldb, const T* beta, T* C, int ldc);                                           \
  FERRY_SIM_BLAS(L##gemmBatched, FERRY_SIM_GEMM, const T* alpha, const T* const* A, int lda,       \
                 const T* const* B, int ldb, const T* beta, T* const* C, int ldc, int batch);      \
  FERRY_SIM_BLAS(L##gemmStridedBatched, FERRY_SIM_GEMM, const T* alpha, const T* A, int lda,       \
                 long long stride_a, const T* B, int ldb, long long stride_b, const T* beta, T* C, \
                 int ldc, long long stride_c, int batch);

#define FERRY_SIM_FOR_ANY_TYPE(L, l, T)                                                            \
  FERRY_SIM_PRODUCTS(L, l, T)                                                                      \
  FERRY_SIM_BLAS(I##l##amax, int n, const T* x, int incx, int* result);                            \
  FERRY_SIM_BLAS(I##l##amin, int n, const T* x, int incx, int* result);                            \
  FERRY_SIM_BLAS(L##axpy, int n, const T* alpha, const T* x, int incx, T* y, int incy);            \
  FERRY_SIM_BLAS(L##copy, int n, const T* x, int incx, T* y, int incy);                            \
  FERRY_SIM_BLAS(L##scal, int n, const T* alpha, T* x, int incx);                                  \
  FERRY_SIM_BLAS(L##swap, int n, T* x, int incx, T* y, int incy);                                  \
  FERRY_SIM_BLAS(L##gemv, cublasOperation_t trans, int m, int n, const T* alpha, const T* A,       \
                 int lda, const T* x, int incx, const T* beta, T* y, int incy);                    \
  FERRY_SIM_BLAS(L##gemvStridedBatched, cublasOperation_t trans, int m, int n, const T* alpha,     \
                 const T* A, int lda, long long stride_a, const T* x, int incx,                    \
                 long long stride_x, const T* beta, T* y, int incy, long long stride_y,            \
                 int batch);                                                                       \
  FERRY_SIM_BLAS(L##trmv, FERRY_SIM_TRIANGLE, int n, const T* A, int lda, T* x, int incx);         \
  FERRY_SIM_BLAS(L##trsv, FERRY_SIM_TRIANGLE, int n, const T* A, int lda, T* x, int incx);         \
  FERRY_SIM_BLAS(L##symm, cublasSideMode_t side, cublasFillMode_t uplo, int m, int n,              \
                 const T* alpha, const T* A, int lda, const T* B, int ldb, const T* beta, T* C,    \
                 int ldc);                                                                         \
  FERRY_SIM_BLAS(L##syrk, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k,            \
                 const T* alpha, const T* A, int lda, const T* beta, T* C, int ldc);               \
  FERRY_SIM_BLAS(L##trsm, cublasSideMode_t side, FERRY_SIM_TRIANGLE, int m, int n, const T* alpha, \
                 const T* A, int lda, T* B, int ldb);                                              \
  FERRY_SIM_BLAS(L##trmm, cublasSideMode_t side, FERRY_SIM_TRIANGLE, int m, int n, const T* alpha, \
                 const T* A, int lda, const T* B, int ldb, T* C, int ldc);                         \
  FERRY_SIM_BLAS(L##geam, cublasOperation_t transa, cublasOperation_t transb, int m, int n,        \
                 const T* alpha, const T* A, int lda, const T* beta, const T* B, int ldb, T* C,    \
                 int ldc);                                                                         \
  FERRY_SIM_BLAS(L##dgmm, cublasSideMode_t side, int m, int n, const T* A, int lda, const T* x,    \
                 int incx, T* C, int ldc);

// The name of a complex routine ends in u, or in c if it conjugates.
#define FERRY_SIM_DOT_AND_GER(L, ending, T)                                                      \
  FERRY_SIM_BLAS(L##dot##ending, int n, const T* x, int incx, const T* y, int incy, T* result);  \
  FERRY_SIM_BLAS(L##ger##ending, int m, int n, const T* alpha, const T* x, int incx, const T* y, \
                 int incy, T* A, int lda);
#define FERRY_SIM_BLAS_NORMS(letters, T, Real)                              \
  FERRY_SIM_BLAS(letters##asum, int n, const T* x, int incx, Real* result); \
  FERRY_SIM_BLAS(letters##nrm2, int n, const T* x, int incx, Real* result);

#define FERRY_SIM_FOR_REALS(L, l, T)                                                               \
  FERRY_SIM_FOR_ANY_TYPE(L, l, T)                                                                  \
  FERRY_SIM_DOT_AND_GER(L, , T)                                                                    \
  FERRY_SIM_BLAS_NORMS(L, T, T)                                                                    \
  FERRY_SIM_BLAS(L##rot, int n, T* x, int incx, T* y, int incy, const T* c, const T* s);           \
  FERRY_SIM_BLAS(L##symv, cublasFillMode_t uplo, int n, const T* alpha, const T* A, int lda,       \
                 const T* x, int incx, const T* beta, T* y, int incy);                             \
  FERRY_SIM_BLAS(L##syr, cublasFillMode_t uplo, int n, const T* alpha, const T* x, int incx, T* A, \
                 int lda);                                                                         \
  FERRY_SIM_BLAS(L##syr2, cublasFillMode_t uplo, int n, const T* alpha, const T* x, int incx,      \
                 const T* y, int incy, T* A, int lda);
#define FERRY_SIM_FOR_COMPLEX(L, l, T) \
  FERRY_SIM_FOR_ANY_TYPE(L, l, T) FERRY_SIM_DOT_AND_GER(L, u, T) FERRY_SIM_DOT_AND_GER(L, c, T)

FERRY_SIM_REAL_TYPES(FERRY_SIM_FOR_REALS)
FERRY_SIM_COMPLEX_TYPES(FERRY_SIM_FOR_COMPLEX)
FERRY_SIM_BLAS_NORMS(Sc, cuComplex, float)
FERRY_SIM_BLAS_NORMS(Dz, cuDoubleComplex, double)
FERRY_SIM_BLAS(Csscal, int n, const float* alpha, cuComplex* x, int incx);
FERRY_SIM_BLAS(Zdscal, int n, const double* alpha, cuDoubleComplex* x, int incx);

FERRY_SIM_BLAS(AxpyEx, int n, const void* alpha, cudaDataType alpha_type, const void* x,
               cudaDataType x_type, int incx, void* y, cudaDataType y_type, int incy,
               cudaDataType compute);
FERRY_SIM_BLAS(ScalEx, int n, const void* alpha, cudaDataType alpha_type, void* x,
               cudaDataType x_type, int incx, cudaDataType compute);
FERRY_SIM_BLAS(DotEx, int n, const void* x, cudaDataType x_type, int incx, const void* y,
               cudaDataType y_type, int incy, void* result, cudaDataType result_type,
               cudaDataType compute);
FERRY_SIM_BLAS(Nrm2Ex, int n, const void* x, cudaDataType x_type, int incx, void* result,
               cudaDataType result_type, cudaDataType compute);

#define FERRY_SIM_GEMM_EX(From, To)                                                \
  FERRY_SIM_GEMM, const void *alpha, From A, cudaDataType a_type, int lda, From B, \
      cudaDataType b_type, int ldb, const void *beta, To C, cudaDataType c_type, int ldc
#define FERRY_SIM_STRIDED_GEMM_EX                                                          \
  FERRY_SIM_GEMM, const void *alpha, const void *A, cudaDataType a_type, int lda,          \
      long long stride_a, const void *B, cudaDataType b_type, int ldb, long long stride_b, \
      const void *beta, void *C, cudaDataType c_type, int ldc, long long stride_c, int batch
FERRY_SIM_BLAS(GemmEx, FERRY_SIM_GEMM_EX(const void*, void*), cublasComputeType_t compute,
               cublasGemmAlgo_t algorithm);
FERRY_SIM_BLAS(GemmBatchedEx, FERRY_SIM_GEMM_EX(const void* const*, void* const*), int batch,
               cublasComputeType_t compute, cublasGemmAlgo_t algorithm);
FERRY_SIM_BLAS(GemmStridedBatchedEx, FERRY_SIM_STRIDED_GEMM_EX, cublasComputeType_t compute,
               cublasGemmAlgo_t algorithm);
FERRY_SIM_BLAS(SgemmEx, FERRY_SIM_GEMM, const float* alpha, const void* A, cudaDataType a_type,
               int lda, const void* B, cudaDataType b_type, int ldb, const float* beta, void* C,
               cudaDataType c_type, int ldc);

#ifdef __cplusplus
#if __cplusplus >= 201402L
FERRY_SIM_PRODUCTS(H, h, __half)
#endif

// Before CUDA 11, the compute type was given as a cudaDataType. These overloads accept that.
namespace ferry_sim {
inline cublasComputeType_t computing_in(cudaDataType type) {
  return type == CUDA_R_16F                         ? CUBLAS_COMPUTE_16F
         : type == CUDA_R_32I                       ? CUBLAS_COMPUTE_32I
         : type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F
                                                    : CUBLAS_COMPUTE_32F;
}
}  // namespace ferry_sim

inline cublasStatus_t cublasGemmEx(cublasHandle_t handle, FERRY_SIM_GEMM_EX(const void*, void*),
                                   cudaDataType compute, cublasGemmAlgo_t algorithm) {
  return cublasGemmEx(handle, transa, transb, m, n, k, alpha, A, a_type, lda, B, b_type, ldb, beta,
                      C, c_type, ldc, ferry_sim::computing_in(compute), algorithm);
}
inline cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle,
                                          FERRY_SIM_GEMM_EX(const void* const*, void* const*),
                                          int batch, cudaDataType compute,
                                          cublasGemmAlgo_t algorithm) {
  return cublasGemmBatchedEx(handle, transa, transb, m, n, k, alpha, A, a_type, lda, B, b_type, ldb,
                             beta, C, c_type, ldc, batch, ferry_sim::computing_in(compute),
                             algorithm);
}
inline cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, FERRY_SIM_STRIDED_GEMM_EX,
                                                 cudaDataType compute, cublasGemmAlgo_t algorithm) {
  return cublasGemmStridedBatchedEx(handle, transa, transb, m, n, k, alpha, A, a_type, lda,
                                    stride_a, B, b_type, ldb, stride_b, beta, C, c_type, ldc,
                                    stride_c, batch, ferry_sim::computing_in(compute), algorithm);
}
#endif

#include <ferry_sim/lacking_blas.h>
