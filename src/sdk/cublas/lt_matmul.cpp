// cuBLASLt's matmul: D = epilogue(alpha * A * B + beta * C).
#include <fmt/core.h>

#include <numbers>

#include "sdk/cublas/lt_descriptors.hpp"
#include "sdk/cublas/product.hpp"
#include "sdk/cuda/runtime/unsupported.hpp"

namespace ferry::cublas {
namespace {

/// The bits of which an epilogue's number is made.
enum Step : unsigned {
  relu = 2,
  adds_bias = 4,
  relu_gradient = 8,
  sums_result = 16,
  gelu = 32,
  gelu_gradient = 64,
  has_aux = 128,
  sums_a = 256,
  sums_b = 512,
};

/// GELU by its approximation with tanh, and its derivative.
template <class Real>
std::pair<Real, Real> gelu_at(Real x) {
  constexpr auto cubic = static_cast<Real>(0.044715);
  constexpr Real scale = std::numbers::sqrt2_v<Real> * std::numbers::inv_sqrtpi_v<Real>;
  const Real t = std::tanh(scale * (x + cubic * x * x * x));
  return {x * (1 + t) / 2, (1 + t + x * (1 - t * t) * scale * (1 + 3 * cubic * x * x)) / 2};
}

bool is_8_bit_float(cudaDataType type) { return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2; }

Matrix transposed(Matrix given) {
  std::swap(given.rows, given.columns);
  given.op = given.op == 'N' ? 'T' : 'N';
  return given;
}

class Matmul {
 public:
  Matmul(const Routine& routine, cublasLtMatmulDesc_t settings,
         std::array<cublasLtMatrixLayout_t, 4> layouts)
      : settings_(contents_of<MatmulSettings>(settings)) {
    const std::array operations{settings_.transa, settings_.transb, settings_.transc, CUBLAS_OP_N};
    for (std::size_t i = 0; i < layouts.size(); ++i)
      take_layout(routine, i, contents_of<Layout>(layouts[i]), operations[i]);
    const auto& [a, b, c, d] = matrices_;
    if (a.rows != d.rows || a.columns != b.rows || b.columns != d.columns || c.rows != d.rows ||
        c.columns != d.columns) {
      routine.require(
          false, 0,
          fmt::format("after their transpositions A is {} x {}, B is {} x {}, C is {} x {} and D "
                      "is {} x {}",
                      a.rows, a.columns, b.rows, b.columns, c.rows, c.columns, d.rows, d.columns),
          "A layout describes its matrix as it is stored, before any transposition.");
    }
    if (settings_.pointer_mode > CUBLASLT_POINTER_MODE_DEVICE || a.type == CUDA_C_32F ||
        a.type == CUDA_C_64F)
      cudart::refuse_call("a matmul of complex numbers, or with a vector for alpha",
                          "cublasLtMatmul");
    if (!is_8_bit_float(a.type) && d.type != CUDA_R_8I)
      require_supported(a.type == b.type && c.type == d.type &&
                        settings_.scale_type == factor_type(settings_.compute, a.type, d.type));
    require_supported(facts_of(settings_.scale_type).bytes != 0);
    require_fit_for_8_bit_floats();
    // A bias and an auxiliary matrix need a result that is stored by columns.
    require_supported(!has(adds_bias | has_aux | sums_a | sums_b) || d.op == 'N');
  }

  void submit(const Routine& routine, const void* alpha, const void* beta,
              std::array<const void*, 4> starts) {
    routine.require(has(adds_bias | sums_result | sums_a | sums_b) == (settings_.bias != nullptr),
                    0, "it has a bias and no epilogue for one, or the other way round");
    routine.require(!has(has_aux) || settings_.aux, 0, "its epilogue needs an auxiliary matrix");
    if (has(has_aux))
      routine.require_leading("the auxiliary leading dimension", settings_.aux_ld,
                              matrices_[3].rows, 0);
    for (std::size_t i = 0; i < starts.size(); ++i) matrices_[i].start = starts[i];
    require_fit_for_8_bit_floats();
    routine.expect_apart(matrices_[3].operand("D"), matrices_[0].operand("A"));
    routine.expect_apart(matrices_[3].operand("D"), matrices_[1].operand("B"));
    routine.submit(
        [*this, x = routine.factor("alpha", settings_.scale_type, alpha),
         y = routine.factor("beta", settings_.scale_type, beta)](const Operands& operands) {
          const Number scale =
              scale_at(operands, settings_.a_scale) * scale_at(operands, settings_.b_scale);
          const bool is_wide = matrices_[0].type == CUDA_R_64F || matrices_[0].type == CUDA_R_8I;
          const auto run_one = is_wide ? &Matmul::run<double> : &Matmul::run<float>;
          for (int i = 0; i < batch_; ++i)
            (this->*run_one)(operands, i, x.value(operands) * scale,
                             y.value(operands) * scale_at(operands, settings_.c_scale));
        });
  }

 private:
  bool has(unsigned steps) const {
    return (static_cast<unsigned>(settings_.epilogue) & steps) != 0;
  }

  /// cuBLAS's conditions on Ada and Hopper. A matrix whose start is not yet known passes.
  void require_fit_for_8_bit_floats() const {
    const auto& [a, b, c, d] = matrices_;
    if (!is_8_bit_float(a.type)) return;
    require_supported(a.op == 'T' && b.op == 'N',
                      "With 8-bit floats, A has to be transposed and B must not be.");
    require_supported(settings_.scale_type == CUDA_R_32F,
                      "With 8-bit floats, the scale type has to be CUDA_R_32F.");
    for (const Matrix& each : matrices_) {
      const std::size_t pitch = static_cast<std::size_t>(each.ld) * facts_of(each.type).bytes;
      require_supported((reinterpret_cast<std::uintptr_t>(each.start) | pitch) % 16 == 0,
                        "With 8-bit floats, each matrix's address and leading dimension have to be "
                        "multiples of 16 bytes.");
    }
  }

  void take_layout(const Routine& routine, std::size_t index, const Layout& layout,
                   cublasOperation_t operation) {
    if (layout.order > CUBLASLT_ORDER_ROW)
      cudart::refuse_call("matrices that are stored in tiles", "cublasLtOrder_t");
    require_supported(
        facts_of(layout.type).bytes != 0 &&
        std::max({layout.rows, layout.columns, static_cast<std::uint64_t>(layout.ld)}) <= INT_MAX);
    const Matrix given{layout.type,
                       nullptr,
                       static_cast<std::int64_t>(layout.rows),
                       static_cast<std::int64_t>(layout.columns),
                       layout.ld,
                       layout.order == CUBLASLT_ORDER_ROW ? 'T' : 'N'};
    routine.require_leading(std::array{"A's ld", "B's ld", "C's ld", "D's ld"}[index], given.ld,
                            given.stored_rows(), 0);
    routine.require(index == 0 || layout.batch == batch_, 0,
                    "its layouts have different batch counts");
    matrices_[index] = routine.letter(operation, 0) == 'N' ? given : transposed(given);
    strides_[index] = layout.stride;
    batch_ = layout.batch;
  }

  static double scale_at(const Operands& operands, const float* scale) {
    return Factor{"a scale", CUDA_R_32F, scale, 1}.value(operands).real();
  }

  Matrix member(std::size_t which, int index) const {
    return matrices_[which].moved(index * strides_[which]);
  }

  /// What the bias and the auxiliary matrix are, unless they are given a type.
  cudaDataType side_type(cudaDataType given) const {
    const cudaDataType result = matrices_[3].type;
    if (given != MatmulSettings::by_default) return given;
    if (result == CUDA_R_8I) return settings_.scale_type;
    return is_8_bit_float(matrices_[0].type) && result != CUDA_R_16F ? CUDA_R_16BF : result;
  }

  Matrix bias(int index, std::int64_t count) const {
    return Matrix{side_type(settings_.bias_type), settings_.bias, count, 1,
                  std::max<std::int64_t>(count, 1)}
        .moved(index * settings_.bias_stride);
  }

  template <class Real>
  void run(const Operands& operands, int index, Number alpha, Number beta) const {
    const Matrix a = member(0, index);
    const Matrix b = member(1, index);
    const Matrix c = member(2, index);
    const Matrix d = member(3, index);
    operands.use(a.operand("A"));
    operands.use(b.operand("B"));
    if (beta != 0.0) operands.use(c.operand("C"));
    Dense<Real> sums = beta == 0.0 ? Dense<Real>(d.rows, d.columns) : Dense<Real>(c);
    multiply(alpha, a, b, beta, sums.view());
    if (has(adds_bias)) add_bias(operands, sums, bias(index, d.rows));
    if (has(relu | relu_gradient)) apply_relu(operands, sums, index);
    if (has(gelu | gelu_gradient)) apply_gelu(operands, sums, index);
    if (has(sums_result)) sum_rows(operands, sums, index);
    if (has(sums_a | sums_b))
      sum_rows(operands, Dense<Real>(has(sums_a) ? a : transposed(b)), index);
    if (settings_.d_largest) note_largest(operands, sums, index);
    const auto scale =
        static_cast<Real>(is_8_bit_float(d.type) ? scale_at(operands, settings_.d_scale) : 1);
    for (Real& value : sums.values) value *= scale;
    operands.use(d.operand("D", write));
    sums.store(d);
  }

  template <class Real>
  static void add_bias(const Operands& operands, Dense<Real>& sums, const Matrix& given) {
    operands.use(vector("the bias", given.type, given.start, given.rows, 1));
    Dense<Real> offsets(given);
    for (std::int64_t column = 0; column < sums.columns; ++column) {
      for (std::int64_t row = 0; row < sums.rows; ++row) sums(row, column) += offsets(row, 0);
    }
  }

  template <class Real>
  void sum_rows(const Operands& operands, const Dense<Real>& from, int index) const {
    Dense<double> totals(from.rows, 1);
    for (std::size_t i = 0; i < from.values.size(); ++i)
      totals.values[i % totals.values.size()] += from.values[i];
    const Matrix to = bias(index, from.rows);
    operands.use(vector("the bias's gradient", to.type, to.start, to.rows, 1, write));
    totals.store(to);
  }

  /// Its auxiliary matrix has a bit for each element, which is set if that has passed.
  template <class Real>
  void apply_relu(const Operands& operands, Dense<Real>& sums, int index) const {
    std::uint8_t* const mask =
        has(has_aux) ? static_cast<std::uint8_t*>(settings_.aux) + index * settings_.aux_stride / 8
                     : nullptr;
    if (mask)
      operands.use(matrix("the mask", CUDA_R_8U, mask, (sums.rows + 7) / 8, sums.columns,
                          settings_.aux_ld / 8, has(relu) ? write : read));
    for (std::int64_t column = 0; column < sums.columns; ++column) {
      for (std::int64_t row = 0; row < sums.rows; ++row) {
        bool passes = sums(row, column) >= 0;
        if (mask) {
          std::uint8_t& bits = mask[(column * settings_.aux_ld + row) / 8];
          if (has(relu))
            bits = static_cast<std::uint8_t>((row % 8 == 0 ? 0 : bits) | int{passes} << row % 8);
          passes = (bits >> row % 8 & 1) != 0;
        }
        if (!passes) sums(row, column) = 0;
      }
    }
  }

  /// Its auxiliary matrix has GELU's input.
  template <class Real>
  void apply_gelu(const Operands& operands, Dense<Real>& sums, int index) const {
    const Matrix aux = Matrix{side_type(settings_.aux_type), settings_.aux, sums.rows, sums.columns,
                              settings_.aux_ld}
                           .moved(index * settings_.aux_stride);
    if (has(has_aux)) operands.use(aux.operand("the auxiliary matrix", has(gelu) ? write : read));
    if (has(gelu)) {
      if (has(has_aux)) sums.store(aux);
      for (Real& value : sums.values) value = gelu_at(value).first;
      return;
    }
    const Dense<Real> inputs(aux);
    for (std::size_t i = 0; i < sums.values.size(); ++i)
      sums.values[i] *= gelu_at(inputs.values[i]).second;
  }

  template <class Real>
  void note_largest(const Operands& operands, const Dense<Real>& sums, int index) const {
    operands.use(vector("D's largest value", CUDA_R_32F, settings_.d_largest, 1, 1, write));
    float largest = index == 0 ? 0 : *settings_.d_largest;
    for (const Real value : sums.values)
      largest = std::max(largest, static_cast<float>(std::abs(value)));
    *settings_.d_largest = largest;
  }

  MatmulSettings settings_;
  std::array<Matrix, 4> matrices_{};
  std::array<std::int64_t, 4> strides_{};
  int batch_ = 1;
};

}  // namespace
}  // namespace ferry::cublas

using namespace ferry::cublas;

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t matmul,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int room,
                                              cublasLtMatmulHeuristicResult_t* results,
                                              int* count) {
  return run(reinterpret_cast<cublasHandle_t>(handle), "LtMatmulAlgoGetHeuristic",
             [&](const Routine& routine) {
               ferry::cudart::require(preference && room > 0 && results && count);
               *count = 0;
               const Matmul checked(routine, matmul, {a, b, c, d});
               results[(*count)++] = {{}, 0, CUBLAS_STATUS_SUCCESS, 1};
             });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t matmul,
                              const void* alpha, const void* A, cublasLtMatrixLayout_t a,
                              const void* B, cublasLtMatrixLayout_t b, const void* beta,
                              const void* C, cublasLtMatrixLayout_t c, void* D,
                              cublasLtMatrixLayout_t d, const cublasLtMatmulAlgo_t*, void*, size_t,
                              cudaStream_t stream) {
  return run(reinterpret_cast<cublasHandle_t>(handle), "LtMatmul", [&](const Routine&) {
    const Routine routine("cublasLtMatmul",
                          {stream, static_cast<cublasPointerMode_t>(
                                       contents_of<MatmulSettings>(matmul).pointer_mode)});
    Matmul(routine, matmul, {a, b, c ? c : d, d}).submit(routine, alpha, beta, {A, B, C, D});
  });
}
