#pragma once

#include "sdk/cublas/elements.hpp"
#include "sdk/cublas/openblas.hpp"
#include "sdk/cuda/runtime/routines.hpp"

struct cublasContext {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  // A program can read these back, and they change nothing here.
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
};

// What all of cuBLAS's routines share: the checks of their arguments, and their place in a stream.
namespace ferry::cublas {

using cudart::Operands;
using enum Operand::Use;

struct Failure {
  cublasStatus_t status;
  const char* cause = "";  ///< For the checker's finding, if the call is not supported.
};

inline void require_supported(bool is_supported, const char* cause = "") {
  if (!is_supported) throw Failure{CUBLAS_STATUS_NOT_SUPPORTED, cause};
}

/// A factor such as alpha. The host's is read at the call, and the device's as the routine runs.
struct Factor {
  Number value(const Operands& operands) const;
  template <class T>
  T as(const Operands& operands) const {
    T converted{};
    store_number(type_of<T>, &converted, value(operands));
    return converted;
  }

  const char* name = "";
  cudaDataType type = CUDA_R_32F;
  const void* on_device = nullptr;
  Number on_host{};
};

/// How an output is used that is first multiplied by beta.
inline Operand::Use use_under(Number beta) { return beta == 0.0 ? write : update; }

/// One call. What fails throws a Failure.
///
/// For some routines cuBLAS also prints the position of a wrong argument, as the BLAS's xerbla
/// does. A `position` of 0 is for one where it does not.
class Routine {
 public:
  Routine(std::string function, const cublasContext& context)
      : function_(std::move(function)), context_(context) {}

  /// The same call, for one that cuBLAS prints under an irregular name.
  Routine printed_as(std::string label) const;

  void require(bool is_right, int position, std::string_view problem, std::string cause = {}) const;
  void require_size(const char* name, std::int64_t size, int position) const;
  void require_increment(const char* name, int increment, int position) const;
  /// `rows` is of the matrix as it is stored.
  void require_leading(const char* name, std::int64_t ld, std::int64_t rows, int position) const;

  /// cuBLAS takes an output that overlaps an input, and gives garbage. So only a checker objects.
  void expect_apart(const Operand& output, const Operand& other) const;

  // Each gives the letter that the BLAS has for it.
  char letter(cublasOperation_t operation, int position) const {
    return choose("NTC", operation, position);
  }
  char letter(cublasFillMode_t triangle, int position) const {
    return choose("LU", triangle, position);
  }
  char letter(cublasDiagType_t diagonal, int position) const {
    return choose("NU", diagonal, position);
  }
  char letter(cublasSideMode_t side, int position) const { return choose("LR", side, position); }

  Factor factor(const char* name, cudaDataType type, const void* pointer) const;

  void submit(const std::function<void(const Operands&)>& work) const;
  /// For a routine that gives one number. If that goes to the host, this waits for it.
  void reduce(cudaDataType type, void* result,
              const std::function<Number(const Operands&)>& work) const;

 private:
  char choose(std::string_view letters, int choice, int position) const;

  std::string function_;
  std::string label_;
  cublasContext context_;
};

/// The body of any of the library's functions.
cublasStatus_t attempt(const std::function<void()>& body);
/// The body of a routine. `name` follows "cublas".
cublasStatus_t run(cublasHandle_t handle, const std::string& name,
                   const std::function<void(const Routine&)>& body);

/// "Sgemm"
template <class T>
std::string typed(std::string_view stem) {
  return std::string(1, type_of<T> == CUDA_R_16F
                            ? 'H'
                            : static_cast<char>(std::toupper(letter_of(type_of<T>))))
      .append(stem);
}
/// "sgemm"
template <class T>
std::string in_blas(std::string_view stem) {
  return std::string(1, letter_of(type_of<T>)).append(stem);
}

inline Operand::Part part_of(char triangle, char diagonal = 'N') {
  using enum Operand::Part;
  if (diagonal == 'U') return triangle == 'L' ? strictly_lower : strictly_upper;
  return triangle == 'L' ? lower : upper;
}

}  // namespace ferry::cublas

// Defines one of cuBLAS's functions as a template's instance with the same parameters. A macro
// could not forward those without listing them again, so an indirect function has the loader do it.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_ROUTINE(name, ...)                                                              \
  extern "C"                                                                                  \
      [[gnu::no_sanitize_address]] decltype(&cublas##name##_v2) ferry_choose_cublas##name() { \
    return ferry::cublas::__VA_ARGS__;                                                        \
  }                                                                                           \
  FERRY_SIM_LINKAGE decltype(cublas##name##_v2) ferry_cublas##name                            \
      [[gnu::ifunc("ferry_choose_cublas" #name)]];
// NOLINTEND(bugprone-macro-parentheses)
