// The WMMA interface for warp-wide matrix products, built on PTX's mma.sync.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#ifdef __CUDACC__
#include <ferry_sim/fragments.h>

namespace ferry_sim {

#define FERRY_SIM_MMA(form, ...) asm("mma.sync.aligned." form __VA_ARGS__)
#define FERRY_SIM_SUMS_2 "+r"(d[0]), "+r"(d[1])
#define FERRY_SIM_SUMS_4 FERRY_SIM_SUMS_2, "+r"(d[2]), "+r"(d[3])
#define FERRY_SIM_FACTORS "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1])
#define FERRY_SIM_STEP(In, Sum, flag)                                                \
  __device__ __forceinline__ void multiply_tiles(const In*, const Sum*, unsigned* d, \
                                                 const unsigned* a, const unsigned* b, flag)

// Each overload of multiply_tiles adds the product of a's and b's registers to d's. Its first two
// arguments only select the overload by their types.
#define FERRY_SIM_FLOAT_STEP(In, form)                                                     \
  FERRY_SIM_STEP(In, float, bool) {                                                        \
    FERRY_SIM_MMA(form, " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
                  : FERRY_SIM_SUMS_4                                                       \
                  : FERRY_SIM_FACTORS);                                                    \
  }
FERRY_SIM_FLOAT_STEP(__half, "m16n8k16.row.col.f32.f16.f16.f32")
FERRY_SIM_FLOAT_STEP(__nv_bfloat16, "m16n8k16.row.col.f32.bf16.bf16.f32")
FERRY_SIM_STEP(nvcuda::wmma::precision::tf32, float, bool) {
  for (int i = 0; i < 2; ++i, a += 2, ++b) {
    FERRY_SIM_MMA("m16n8k4.row.col.f32.tf32.tf32.f32",
                  " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                  : FERRY_SIM_SUMS_4
                  : "r"(a[0]), "r"(a[1]), "r"(b[0]));
  }
}
FERRY_SIM_STEP(__half, __half, bool) {
  FERRY_SIM_MMA("m16n8k16.row.col.f16.f16.f16.f16",
                " {%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
                : FERRY_SIM_SUMS_2
                : FERRY_SIM_FACTORS);
}

#define FERRY_SIM_BYTES(form)                                                                    \
  FERRY_SIM_MMA("m16n8k16.row.col." form, " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};" \
                : FERRY_SIM_SUMS_4                                                               \
                : "r"(a[0]), "r"(a[1]), "r"(b[0]))
#define FERRY_SIM_BITS(form) \
  FERRY_SIM_MMA(form, " {%0, %1}, {%2}, {%3}, {%0, %1};" : FERRY_SIM_SUMS_2 : "r"(a[0]), "r"(b[0]))
#define FERRY_SIM_INTEGER_STEP(In, FORM, plain, flagged) \
  FERRY_SIM_STEP(In, int, bool flag) {                   \
    if (flag) {                                          \
      FORM(flagged);                                     \
    } else {                                             \
      FORM(plain);                                       \
    }                                                    \
  }
FERRY_SIM_INTEGER_STEP(signed char, FERRY_SIM_BYTES, "s32.s8.s8.s32", "satfinite.s32.s8.s8.s32")
FERRY_SIM_INTEGER_STEP(unsigned char, FERRY_SIM_BYTES, "s32.u8.u8.s32", "satfinite.s32.u8.u8.s32")
FERRY_SIM_INTEGER_STEP(nvcuda::wmma::experimental::precision::s4, FERRY_SIM_BITS,
                       "m8n8k32.row.col.s32.s4.s4.s32", "m8n8k32.row.col.satfinite.s32.s4.s4.s32")
FERRY_SIM_INTEGER_STEP(nvcuda::wmma::experimental::precision::u4, FERRY_SIM_BITS,
                       "m8n8k32.row.col.s32.u4.u4.s32", "m8n8k32.row.col.satfinite.s32.u4.u4.s32")
FERRY_SIM_INTEGER_STEP(nvcuda::wmma::experimental::precision::b1, FERRY_SIM_BITS,
                       "m8n8k128.row.col.s32.b1.b1.s32.xor.popc",
                       "m8n8k128.row.col.s32.b1.b1.s32.and.popc")

FERRY_SIM_STEP(double, double, bool) {
  double sums[2];
  double factors[2];
  __builtin_memcpy(sums, d, sizeof sums);
  __builtin_memcpy(&factors[0], a, sizeof(double));
  __builtin_memcpy(&factors[1], b, sizeof(double));
  FERRY_SIM_MMA("m8n8k4.row.col.f64.f64.f64.f64", " {%0, %1}, {%2}, {%3}, {%0, %1};"
                : "+d"(sums[0]), "+d"(sums[1])
                : "d"(factors[0]), "d"(factors[1]));
  __builtin_memcpy(d, sums, sizeof sums);
}

/// A fragment's elements, as the registers that hold them.
template <class Fragment>
struct Words {
  static constexpr int count = sizeof(Fragment::x) / 4;

  __device__ explicit Words(const Fragment& fragment) {
    __builtin_memcpy(at, fragment.x, sizeof at);
  }

  unsigned at[count];
};

/// `flag` is mma_sync's choice of saturation. For 1-bit elements, it selects AND instead of XOR.
template <int M, int N, int K, class In, class Sum, class A, class B>
__device__ __forceinline__ void multiply_fragments(Fragment<Sum, M * N / 32>& sum, const A& a,
                                                   const B& b, bool flag) {
  Words<Fragment<Sum, M * N / 32>> d(sum);
  const Words<A> left(a);
  const Words<B> right(b);
  const unsigned* const first = M < N ? right.at : left.at;
  const unsigned* const second = M < N ? left.at : right.at;
  const In* const in = nullptr;
  multiply_tiles(in, sum.x, d.at, first, second, flag);
  // A second step covers the next 8 columns of a square result, or the next 16 rows of any other.
  constexpr int tiles_along_k = FactorLayout<In, 8, K, false>::tiles_along_k;
  if (M * N > 64) {
    multiply_tiles(in, sum.x, d.at + d.count / 2, first + (M == N ? 0 : 2 * tiles_along_k),
                   second + (M == N ? tiles_along_k : 0), flag);
  }
  __builtin_memcpy(static_cast<void*>(sum.x), d.at, sizeof d.at);
}

/// Fills a word with copies of the value's low bits, for elements that are narrower than a byte.
template <int Bits, class Storage>
__device__ std::enable_if_t<(Bits < 8), Storage> repeated(Storage value) {
  constexpr unsigned mask = (1U << Bits) - 1;
  return (value & mask) * (~0U / mask);
}
template <int Bits, class Storage>
__device__ std::enable_if_t<(Bits >= 8), Storage> repeated(Storage value) {
  return value;
}

__device__ inline size_t index_at(MatrixPlace place, unsigned stride, bool is_by_rows) {
  return is_by_rows ? size_t{place.row} * stride + place.column
                    : size_t{place.column} * stride + place.row;
}

/// A GPU may move each row 16 bytes at a time. If a row is not aligned for that, this makes a
/// misaligned read, only so that the checker reports it.
__device__ __forceinline__ void expect_aligned_rows(const void* start, size_t row_bytes) {
  const char* row = static_cast<const char*>(start);
  if (reinterpret_cast<size_t>(row) % 16 == 0) row += row_bytes;
  if (reinterpret_cast<size_t>(row) % 16 == 0) return;
  const uint4 unused = *reinterpret_cast<const uint4*>(row);
  static_cast<void>(unused);
}

}  // namespace ferry_sim

namespace nvcuda {
namespace wmma {

template <class Use, int M, int N, int K, class T, class Layout = void>
struct fragment : ferry_sim::Fragment<T, ferry_sim::LayoutOf<Use, M, N, K, T>::elements> {};

template <class T, int Elements>
__device__ void fill_fragment(ferry_sim::Fragment<T, Elements>& to,
                              const typename ferry_sim::FragmentElement<T>::Storage& value) {
  constexpr int bits = ferry_sim::FragmentElement<T>::bits;
  for (auto& each : to.x) each = ferry_sim::repeated<bits>(value);
}

template <class Use, int M, int N, int K, class T, class Layout>
__device__ __forceinline__ void load_matrix_sync(
    fragment<Use, M, N, K, T, Layout>& to,
    std::conditional_t<(ferry_sim::FragmentElement<T>::bits < 8), const void*,
                       const typename ferry_sim::FragmentElement<T>::Storage*>
        from,
    unsigned stride) {
  using Storage = typename ferry_sim::FragmentElement<T>::Storage;
  constexpr unsigned packed = 8 * sizeof(Storage) / ferry_sim::FragmentElement<T>::bits;
  constexpr bool is_along_k =
      std::is_same<Use, matrix_a>::value == std::is_same<Layout, row_major>::value;
  using Places = ferry_sim::LayoutOf<Use, M, N, K, T>;
  constexpr int distinct = Places::distinct_elements / packed;
  ferry_sim::expect_aligned_rows(from, stride * sizeof(Storage) / packed);
  __syncwarp();
  for (int i = 0; i < distinct; ++i)
    to.x[i] = static_cast<const Storage*>(
        from)[ferry_sim::index_at(Places::place_of(i * packed), stride, is_along_k) / packed];
  for (int i = distinct; i < to.num_storage_elements; ++i) to.x[i] = to.x[i - distinct];
  __syncwarp();
}

template <int M, int N, int K, class T>
__device__ __forceinline__ void load_matrix_sync(fragment<accumulator, M, N, K, T>& to,
                                                 const T* from, unsigned stride, layout_t layout) {
  ferry_sim::expect_aligned_rows(from, stride * sizeof(T));
  __syncwarp();
  for (int i = 0; i < to.num_elements; ++i)
    to.x[i] = from[ferry_sim::index_at(ferry_sim::SumLayout<M, N>::place_of(i), stride,
                                       layout == mem_row_major)];
  __syncwarp();
}

template <int M, int N, int K, class T>
__device__ __forceinline__ void store_matrix_sync(T* to,
                                                  const fragment<accumulator, M, N, K, T>& from,
                                                  unsigned stride, layout_t layout) {
  ferry_sim::expect_aligned_rows(to, stride * sizeof(T));
  __syncwarp();
  for (int i = 0; i < from.num_elements; ++i)
    to[ferry_sim::index_at(ferry_sim::SumLayout<M, N>::place_of(i), stride,
                           layout == mem_row_major)] = from.x[i];
  __syncwarp();
}

/// If one of C and D holds halves and the other floats, the sum is computed in floats.
template <int M, int N, int K, class In, class D, class C, class LayoutA, class LayoutB>
__device__ __forceinline__ void mma_sync(fragment<accumulator, M, N, K, D>& d,
                                         const fragment<matrix_a, M, N, K, In, LayoutA>& a,
                                         const fragment<matrix_b, M, N, K, In, LayoutB>& b,
                                         const fragment<accumulator, M, N, K, C>& c,
                                         bool saturates = false) {
  using Sum = std::conditional_t<std::is_same<C, D>::value, C, float>;
  fragment<accumulator, M, N, K, Sum> sum;
  for (int i = 0; i < sum.num_elements; ++i) sum.x[i] = c.x[i];
  ferry_sim::multiply_fragments<M, N, K, In, Sum>(sum, a, b, saturates);
  for (int i = 0; i < sum.num_elements; ++i) d.x[i] = sum.x[i];
}

template <class Sum, class A, class B>
__device__ __forceinline__ void bmma_sync(
    Sum& d, const A& a, const B& b, const Sum& c,
    experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
    experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  mma_sync(d, a, b, c, operation == experimental::bmmaBitOpAND);
}

__device__ inline float __float_to_tf32(float x) {
  unsigned bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return __uint_as_float(bits);
}

}  // namespace wmma
}  // namespace nvcuda

#endif
