#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <math_constants.h>

#include "show.h"

// `one` keeps the compiler from working these out itself.
__global__ void bits(long long* out, int one) {
  const unsigned word = 0x12345678U * one;
  const long long results[] = {__popc(word),
                               __popcll(~0ULL * one),
                               __clz(word),
                               __clz(one - 1),
                               __clzll(one),
                               __ffs(word),
                               __ffs(one - 1),
                               __ffsll(1LL << 40 * one),
                               __brev(word),
                               (long long)(__brevll(word) >> 40),
                               __byte_perm(word, 0x9abcdef0, 0x7140),
                               __funnelshift_l(word, 1, 36),
                               __funnelshift_rc(word, 1, 36),
                               __mul24(0x1800000 * one, 3),
                               __umul24(0x1800000 * one, 3),
                               __mulhi(-word, 1 << 20),
                               __umulhi(word, word),
                               (long long)__umul64hi(~0ULL * one, 77),
                               __sad(-3 * one, 4, 10),
                               __hadd(0x7fffffff * one, 0x7ffffffd),
                               __dp4a(0x01ff0203 * one, 0x04050607, 1),
                               __vadd4(0x01ff0203 * one, 0x01010101),
                               __vabsdiffu4(word, 0x20202020),
                               __vmaxs2(word, 0x7000f000),
                               __float_as_int(1.5F * one),
                               __float2int_rn(2.5F * one),
                               __float2int_rd(-2.5F * one),
                               __float2int_ru(2.1F * one),
                               __float2int_rz(1e20F * one),
                               __float2uint_rn(-4.0F * one),
                               __float2int_rn(CUDART_NAN_F * one),
                               __double2hiint(1.0 * one),
                               __double2ll_rn(-3.5 * one),
                               __float_as_int(__fadd_ru(one, 1e-10F)),
                               __float_as_int(__fmul_rd(1.1F * one, -1.1F)),
                               __float_as_int(__int2float_rz(0x7fffffff * one)),
                               __double2loint(__ddiv_ru(one, 3)),
                               min(-one, 2U),
                               max(-one, 2),
                               min(size_t(7), 3UL * one),
                               sizeof(float3),
                               alignof(float4),
                               alignof(char2),
                               alignof(double2),
                               alignof(int3),
                               sizeof(longlong4),
                               make_uchar4(1, 2, 3, one).w};
  for (const long long result : results) *out++ = result;
}

__global__ void reals(double* out, float one) {
  float sine;
  float cosine;
  sincospif(0.25F * one, &sine, &cosine);
  const cuFloatComplex z = cuCdivf(cuCmulf(make_cuFloatComplex(one, 2), make_cuFloatComplex(3, 4)),
                                   make_cuFloatComplex(0, 2));
  const double results[] = {rsqrtf(4 * one),
                            rsqrt(2.0 * one),
                            rcbrtf(8 * one),
                            __expf(one),
                            __logf(2 * one),
                            __powf(2, 3 * one),
                            __fdividef(one, 8),
                            __saturatef(3 * one),
                            __saturatef(CUDART_NAN_F * one),
                            sine,
                            cosine,
                            sinpif(5 * one) + 1,
                            cospi(1e15 + one),
                            norm3df(one, 2, 2),
                            rhypotf(3 * one, 4),
                            normcdff(one),
                            erfinvf(0.5F * one),
                            normcdfinv(0.001 * one),
                            erfcinv(1e-30 * one),
                            erfcx(30.0 * one),
                            exp10f(2 * one),
                            min(one, CUDART_NAN_F),
                            max(one, 2.5),
                            abs(-1.5F * one),
                            __fmaf_rn(one, 2, 3),
                            __frcp_rn(4 * one),
                            double(isnan(one)),
                            cuCrealf(z),
                            cuCabsf(z)};
  for (const double result : results) *out++ = result;
}

__global__ void narrow(double* out, float one) {
  const __half third = __float2half(one / 3);
  const __half2 pair = __floats2half2_rn(one, 2.5F);
  const __half2 fused = __hfma2(pair, pair, __half2half2(third));
  const __nv_bfloat16 brain = one / 3;
  const __nv_bfloat162 brains = __hadd2(__floats2bfloat162_rn(one, 256), __float2bfloat162_rn(one));
  __half total = 2048;
  total += __half(one);
  const double results[] = {third,
                            total,
                            __low2float(fused),
                            __high2float(fused),
                            __half2float(hsqrt(pair.y)),
                            __float2half(65520 * one),
                            __float2half_rz(65520 * one),
                            __float2half(1e-7F * one),
                            __float2half_ru(one / 3),
                            double(__half_as_ushort(-third)),
                            double(third < pair.x),
                            double(__hisnan(__hdiv(__hsub(total, total), __hsub(total, total)))),
                            double(__half2int_rn(pair.y)),
                            __hmax(third, pair.y),
                            (pair * pair).y,
                            __shfl_sync(1, third, 0),
                            brain,
                            brain * brain,
                            brains.x,
                            brains.y,
                            __bfloat162float(hexp(brain))};
  for (const double result : results) *out++ = result;
}

struct Totals {
  int sum, low, high, swapped;
  unsigned up, down, ones;
  unsigned long long wide;
  float real;
  double precise;
  __half small;
};

__global__ void atomics(Totals* totals) {
  __shared__ int local;
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.x == 0) local = 0;
  __syncthreads();
  atomicAdd_block(&local, t);
  __syncthreads();
  if (threadIdx.x == 0) atomicSub(&totals->sum, local);
  atomicMin(&totals->low, -t);
  atomicMax(&totals->high, t);
  if (atomicCAS(&totals->swapped, 0, 1) == 0) atomicAdd(&totals->sum, 1);
  atomicInc(&totals->up, 16);
  atomicDec(&totals->down, 16);
  atomicXor(&totals->ones, t * 7);
  atomicAdd(&totals->wide, 1ULL << 32);
  atomicAdd(&totals->real, 0.5F);
  atomicAdd_system(&totals->precise, t);
  if (t < 100) atomicAdd(&totals->small, __half(1));
}

int main() {
  Output<long long> integers(47);
  bits<<<1, 1>>>(integers, 1);
  integers.show("bits");
  Output<double> values(29);
  reals<<<1, 1>>>(values, 1);
  values.show("reals");
  narrow<<<1, 1>>>(values, 1);
  values.show("narrow");

  Totals* totals = nullptr;
  cudaMallocManaged(&totals, sizeof(Totals));
  *totals = {};
  atomics<<<200, 100>>>(totals);
  cudaDeviceSynchronize();
  printf("atomics: %d %d %d %u %u %u %llu %g %.0f %g\n", totals->sum, totals->low, totals->high,
         totals->up, totals->down, totals->ones, totals->wide, totals->real, totals->precise,
         float(totals->small));
}
