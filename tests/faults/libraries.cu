// cuBLAS and cuRAND.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <curand_kernel.h>

#include "cases.h"
#include "device_array.h"

constexpr int m = 24, n = 16, k = 8;
constexpr float one = 1, zero = 0;
constexpr cublasOperation_t N = CUBLAS_OP_N;

// A handle, and the operands of a product whose elements are all k.
struct Product {
  Product() { cublasCreate(&handle); }
  Product(const Product&) = delete;
  ~Product() { cublasDestroy(handle); }

  bool is_right() const { return all_are(c.download(), float{k}); }

  cublasHandle_t handle{};
  DeviceArray<float> a{m * k, 1};
  DeviceArray<float> b{k * n, 1};
  DeviceArray<float> c{Unset{m * n}};
};

CASE(lda_too_small) {
  const Product p;
  const int lda = fixed ? m : k;
  cublasSgemm(p.handle, N, N, m, n, k, &one, p.a, lda, p.b, k,  // lda_too_small: bad-call
              &zero, p.c, m);
  return !fixed || p.is_right();
}

CASE(ldb_too_large) {
  const Product p;
  const int ldb = fixed ? k : n;
  cublasSgemm(p.handle, N, N, m, n, k, &one, p.a, m, p.b, ldb,  // ldb_too_large: out-of-bounds
              &zero, p.c, m);
  return p.is_right();
}

CASE(adds_to_unset) {
  const Product p;
  cublasSgemm(p.handle, N, N, m, n, k, &one, p.a, m, p.b, k,  // adds_to_unset: uninitialized-read
              fixed ? &zero : &one, p.c, m);
  return p.is_right();
}

CASE(reads_padding) {
  const Product p;
  float* a = nullptr;
  size_t pitch = 0;
  cudaMallocPitch(&a, &pitch, m * sizeof(float), k);
  cudaMemcpy2D(a, pitch, p.a, m * sizeof(float), m * sizeof(float), k, cudaMemcpyDefault);
  const int lda = fixed ? static_cast<int>(pitch / sizeof(float)) : m;
  cublasSgemm(p.handle, N, N, m, n, k, &one, a, lda, p.b, k,  // reads_padding: uninitialized-read
              &zero, p.c, m);
  cudaFree(a);
  return p.is_right();
}

CASE(leaves_rows_out) {
  const Product p;
  cublasSgemm(p.handle, N, N, fixed ? m : n, n, k, &one, p.a, m, p.b, k, &zero, p.c, m);
  std::vector<float> c(m * n);
  cublasGetVector(m * n, sizeof(float), p.c, 1, c.data(), 1);  // leaves_rows_out: unwritten-output
  return all_are(c, float{k});
}

CASE(host_matrix) {
  const Product p;
  const std::vector<float> on_host(m * k, 1);
  const float* const a = fixed ? p.a.get() : on_host.data();
  cublasSgemm(p.handle, N, N, m, n, k, &one, a, m, p.b, k,  // host_matrix: host-pointer-on-device
              &zero, p.c, m);
  return p.is_right();
}

CASE(host_factor) {
  const Product p;
  if (!fixed) cublasSetPointerMode(p.handle, CUBLAS_POINTER_MODE_DEVICE);
  cublasSscal(p.handle, k, &zero, p.a, 1);  // host_factor: host-pointer-on-device
  return p.a.at(0) == 0;
}

CASE(device_factor) {
  const Product p;
  if (fixed) cublasSetPointerMode(p.handle, CUBLAS_POINTER_MODE_DEVICE);
  cublasSaxpy(p.handle, k, p.b, p.b, 1, p.a, 1);  // device_factor: device-pointer-on-host
  return p.a.at(0) == 2;
}

CASE(host_batch) {
  const Product p;
  const std::vector<float*> on_host{p.a, p.b, p.c};
  const DeviceArray<float*> on_device(on_host);
  float* const* const all = fixed ? on_device.get() : on_host.data();
  cublasSgemmBatched(p.handle, N, N, m, n, k, &one, all, m,  // host_batch: host-pointer-on-device
                     all + 1, k, &zero, all + 2, m, 1);
  return p.is_right();
}

__global__ void twice(float* values) { values[global_index()] *= 2; }

CASE(other_stream) {
  const Product p;
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  if (fixed) cublasSetStream(p.handle, stream);
  twice<<<1, k, 0, stream>>>(p.a);
  float sum = 0;
  cublasSasum(p.handle, k, p.a, 1, &sum);  // other_stream: race
  return sum == 2 * k;
}

// The fixed form writes the rows of one matrix from its other rows.
CASE(in_place) {
  const Product p;
  float* const c = fixed ? p.a + k : p.a + k - 1;
  cublasSgemm(p.handle, N, N, k, k, k, &one, p.a, m, p.b, k, &zero, c, m);  // in_place: race
  return p.a.at(k) == k;
}

CASE(mixed_types) {
  const Product p;
  const cudaDataType type = fixed ? CUDA_R_32F : CUDA_R_16F;
  cublasSgemmEx(p.handle, N, N, m, n, k, &one, p.a, type, m,  // mixed_types: bad-call
                p.b, CUDA_R_32F, k, &zero, p.c, CUDA_R_32F, m);
  return !fixed || p.is_right();
}

// Only one triangle is set, and only that is read.
CASE(triangle) {
  const Product p;
  cublasSsyrk(p.handle, CUBLAS_FILL_MODE_LOWER, N, n, k, &one, p.a, m, &zero, p.c, n);
  cublasSsymv(p.handle, CUBLAS_FILL_MODE_LOWER, n, &one, p.c, n, p.b, 1, &zero, p.a, 1);
  return p.a.at(0) == n * k;
}

CASE(short_bias) {
  const Product p;
  const DeviceArray<float> zeros(fixed ? m : n);
  const float* const bias = zeros;
  const cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_BIAS;
  cublasLtMatmulDescOpaque_t matmul;
  cublasLtMatrixLayoutOpaque_t a;
  cublasLtMatrixLayoutOpaque_t b;
  cublasLtMatrixLayoutOpaque_t c;
  cublasLtMatmulDescInit(&matmul, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  cublasLtMatmulDescSetAttribute(&matmul, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue,
                                 sizeof epilogue);
  cublasLtMatmulDescSetAttribute(&matmul, CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                                 static_cast<const void*>(&bias), sizeof bias);
  cublasLtMatrixLayoutInit(&a, CUDA_R_32F, m, k, m);
  cublasLtMatrixLayoutInit(&b, CUDA_R_32F, k, n, k);
  cublasLtMatrixLayoutInit(&c, CUDA_R_32F, m, n, m);
  auto* const handle = reinterpret_cast<cublasLtHandle_t>(p.handle);
  cublasLtMatmul(handle, &matmul, &one, p.a, &a, p.b, &b, &zero,  // short_bias: out-of-bounds
                 p.c, &c, p.c, &c, nullptr, nullptr, 0, nullptr);
  return p.is_right();
}

// Returns whether cuBLASLt multiplies two such matrices of 8-bit zeros.
bool multiplies_8_bit_floats(cublasOperation_t a_operation, int side, int a_offset) {
  const Product p;
  const DeviceArray<char> zeros(side * side + a_offset);
  const DeviceArray<float> result(side * side);
  cublasLtMatmulDescOpaque_t matmul;
  cublasLtMatrixLayoutOpaque_t in;
  cublasLtMatrixLayoutOpaque_t out;
  cublasLtMatmulDescInit(&matmul, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  cublasLtMatmulDescSetAttribute(&matmul, CUBLASLT_MATMUL_DESC_TRANSA, &a_operation,
                                 sizeof a_operation);
  cublasLtMatrixLayoutInit(&in, CUDA_R_8F_E4M3, side, side, side);
  cublasLtMatrixLayoutInit(&out, CUDA_R_32F, side, side, side);
  auto* const handle = reinterpret_cast<cublasLtHandle_t>(p.handle);
  return !cublasLtMatmul(handle, &matmul, &one, zeros + a_offset, &in,  // unfit_fp8: bad-call
                         zeros, &in, &zero, result, &out, result, &out, nullptr, nullptr, 0,
                         nullptr);
}

CASE(unfit_fp8) {
  if (fixed) return multiplies_8_bit_floats(CUBLAS_OP_T, 32, 16);
  return multiplies_8_bit_floats(N, 32, 16) || multiplies_8_bit_floats(CUBLAS_OP_T, 24, 16) ||
         multiplies_8_bit_floats(CUBLAS_OP_T, 32, 8);
}

CASE(odd_normals) {
  const DeviceArray<float> out(6);
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateNormal(generator, out, fixed ? 6 : 5, 9, 1);  // odd_normals: bad-call
  curandDestroyGenerator(generator);
  return out.at(4) != 0;
}

CASE(odd_start) {
  const DeviceArray<float> out(6);
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateNormal(generator, out + (fixed ? 2 : 1), 4, 9, 1);  // odd_start: misaligned
  curandDestroyGenerator(generator);
  return out.at(4) != 0;
}

CASE(counts_bytes) {
  const DeviceArray<float> out(Unset{n});
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
  curandGenerateUniform(generator, out, fixed ? n : 4 * n);  // counts_bytes: out-of-bounds
  curandDestroyGenerator(generator);
  return out.at(n - 1) > 0;
}

__global__ void seed(curandState* states) { curand_init(1, threadIdx.x, 0, &states[threadIdx.x]); }

__global__ void draw(float* out, curandState* states, int each) {
  curandState* const own = &states[threadIdx.x * each];
  out[threadIdx.x] = curand_uniform(own);  // unseeded: uninitialized-read
}

CASE(unseeded) {
  const DeviceArray<curandState> states(Unset{n});
  const DeviceArray<float> out(n);
  seed<<<1, fixed ? n : k>>>(states);
  draw<<<1, n>>>(out, states, 1);
  return out.at(n - 1) > 0;
}

__global__ void draw_normal(float* out, curandState* states, int each) {
  out[threadIdx.x] = curand_normal(&states[threadIdx.x * each]);  // shared_state: race
}

CASE(shared_state) {
  const DeviceArray<curandState> states(Unset{n});
  const DeviceArray<float> out(n);
  seed<<<1, n>>>(states);
  draw_normal<<<1, n>>>(out, states, fixed ? 1 : 0);
  return out.at(1) != 0;
}
