// The fragments of <mma.h>, and which elements of a matrix each lane holds on Ampere and later
// GPUs. For lane l, l / 4 picks a row, and l % 4 picks a word of that row.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace nvcuda {
namespace wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}

namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
}  // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

}  // namespace wmma
}  // namespace nvcuda

namespace ferry_sim {

template <class Stored, int Bits = 8 * sizeof(Stored)>
struct StoredAs {
  using Storage = Stored;
  static constexpr int bits = Bits;
};

template <class T>
struct FragmentElement : StoredAs<T> {};
template <>
struct FragmentElement<nvcuda::wmma::precision::tf32> : StoredAs<float> {};
template <>
struct FragmentElement<nvcuda::wmma::experimental::precision::u4> : StoredAs<unsigned, 4> {};
template <>
struct FragmentElement<nvcuda::wmma::experimental::precision::s4> : StoredAs<int, 4> {};
template <>
struct FragmentElement<nvcuda::wmma::experimental::precision::b1> : StoredAs<unsigned, 1> {};

template <class T, int Elements>
struct Fragment {
  using element_type = T;
  using storage_element_type = typename FragmentElement<T>::Storage;
  static constexpr int num_elements = Elements;
  static constexpr int num_storage_elements =
      Elements * FragmentElement<T>::bits / (8 * sizeof(storage_element_type));

  alignas(8) storage_element_type x[num_storage_elements];
};

struct MatrixPlace {
  unsigned row, column;
};

/// The layout of A, or of B's transpose, as `Lines` rows of `K` elements. The instructions take 16
/// rows of their first factor at a time, and 8 of their second.
template <class T, int Lines, int K, bool IsFirstFactor>
struct FactorLayout {
  static constexpr int each_word =
      FragmentElement<T>::bits < 32 ? 32 / FragmentElement<T>::bits : 1;
  static constexpr int tiles_along_k = K / (4 * each_word);
  static constexpr int distinct_elements = Lines * K / 32;
  /// A fragment of halves always has 16 elements, repeating them if necessary.
  static constexpr int elements = std::is_same<T, __half>::value ? 16 : distinct_elements;

  __device__ static MatrixPlace place_of(unsigned i) {
    const unsigned tile = i % distinct_elements / each_word;
    const unsigned across =
        IsFirstFactor ? tile % 2 + tile / (2 * tiles_along_k) * 2 : tile / tiles_along_k;
    const unsigned along = (IsFirstFactor ? tile / 2 : tile) % tiles_along_k;
    return {8 * across + lane() / 4, (4 * along + lane() % 4) * each_word + i % each_word};
  }
};

/// The layout of an accumulator. An 8 x 32 product is computed as its transpose.
template <int M, int N>
struct SumLayout {
  static constexpr bool is_transposed = M < N;
  static constexpr int elements = M * N / 32;

  __device__ static MatrixPlace place_of(unsigned i) {
    const unsigned row = lane() / 4 + (M == N ? i / 2 % 2 : i / 2) * 8;
    const unsigned column = lane() % 4 * 2 + i % 2 + (M == N ? i / 4 * 8 : 0);
    return is_transposed ? MatrixPlace{column, row} : MatrixPlace{row, column};
  }
};

template <class Use, int M, int N, int K, class T>
using LayoutOf = std::conditional_t<
    std::is_same<Use, nvcuda::wmma::accumulator>::value, SumLayout<M, N>,
    std::conditional_t<std::is_same<Use, nvcuda::wmma::matrix_a>::value,
                       FactorLayout<T, M, K, (M > 8)>, FactorLayout<T, N, K, (M < N)>>>;

}  // namespace ferry_sim
