#include "sdk/cublas/routine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sdk/cuda/runtime/allocations.hpp"
#include "sdk/cuda/runtime/capture.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/handles.hpp"

namespace ferry::cublas {

Number Factor::value(const Operands& operands) const {
  if (!on_device) return on_host;
  operands.use(vector(name, type, on_device, 1, 1));
  return load_number(type, on_device);
}

Routine Routine::printed_as(std::string label) const {
  Routine same = *this;
  same.label_ = std::move(label);
  return same;
}

void Routine::require(bool is_right, int position, std::string_view problem,
                      std::string cause) const {
  if (is_right) return;
  if (position != 0) {
    std::string name = function_.substr(std::string_view("cublas").size());
    // The BLAS's own names are short, and in capitals.
    if (name.size() < 6) std::ranges::transform(name, name.begin(), ::toupper);
    fmt::print(" ** On entry to {} parameter number {} had an illegal value\n",
               label_.empty() ? fmt::format("{:6}", name) : label_, position);
  }
  cudart::report_bad_call(function_, problem, std::move(cause));
  throw Failure{CUBLAS_STATUS_INVALID_VALUE};
}

void Routine::require_size(const char* name, std::int64_t size, int position) const {
  if (size < 0) require(false, position, fmt::format("{} is {}", name, size));
}

void Routine::require_increment(const char* name, int increment, int position) const {
  if (increment == 0) require(false, position, fmt::format("{} is 0", name));
}

void Routine::require_leading(const char* name, std::int64_t ld, std::int64_t rows,
                              int position) const {
  if (ld >= std::max<std::int64_t>(rows, 1)) return;
  require(false, position,
          fmt::format("{} is {}, and that matrix is stored with {} rows", name, ld, rows),
          "cuBLAS stores a matrix by columns, so its leading dimension is at least its number of "
          "rows, before any transposition. To multiply matrices that are stored by rows, swap A "
          "with B and m with n, and pass the lengths of their rows.");
}

void Routine::expect_apart(const Operand& output, const Operand& other) const {
  if (!cudart::checker() || !output.start || !output.overlaps(other)) return;
  cudart::checker()->report(
      {check::Kind::race,
       {},
       fmt::format("{} writes {}, which overlaps {}", function_, output.name, other.name),
       "It cannot work in place: some of its threads would overwrite what others still need. Give "
       "each result memory of its own."},
      function_);
}

char Routine::choose(std::string_view letters, int choice, int position) const {
  require(static_cast<std::size_t>(choice) < letters.size(), position,
          "a transposition, a side, a triangle or a diagonal has no such value");
  return letters[static_cast<std::size_t>(choice)];
}

Factor Routine::factor(const char* name, cudaDataType type, const void* pointer) const {
  require(pointer != nullptr, 0, "a factor's pointer is null");
  if (context_.pointer_mode == CUBLAS_POINTER_MODE_DEVICE) return {name, type, pointer};
  cudart::require_on_host(function_, name, pointer,
                          "Pass the address of a variable of the host's, or first call "
                          "cublasSetPointerMode with CUBLAS_POINTER_MODE_DEVICE.");
  return {name, type, nullptr, load_number(type, pointer)};
}

void Routine::submit(const std::function<void(const Operands&)>& work) const {
  if (cudart::call([&] { cudart::enqueue_routine(context_.stream, function_, work); }) !=
      cudaSuccess)
    throw Failure{CUBLAS_STATUS_EXECUTION_FAILED};
}

void Routine::reduce(cudaDataType type, void* result,
                     const std::function<Number(const Operands&)>& work) const {
  require(result != nullptr, 0, "the result's pointer is null");
  // In either mode, cuBLAS lets the result be in memory that the device knows of.
  const bool waits = context_.pointer_mode == CUBLAS_POINTER_MODE_HOST;
  const bool is_on_device = !waits || cudart::allocations().find(result);
  const auto reduce_and_store = [=](const Operands& operands) {
    const Number value = work(operands);
    if (is_on_device) operands.use(vector("the result", type, result, 1, 1, write));
    store_number(type, result, value);
  };
  if (!waits) return submit(reduce_and_store);
  const cudaError_t error = cudart::call([&] {
    cudart::forbid_in_capture(context_.stream);
    cudart::finish(cudart::enqueue_routine(context_.stream, function_, reduce_and_store));
  });
  if (error != cudaSuccess) throw Failure{CUBLAS_STATUS_EXECUTION_FAILED};
}

cublasStatus_t attempt(const std::function<void()>& body) {
  try {
    body();
    return CUBLAS_STATUS_SUCCESS;
  } catch (const Failure& failure) {
    return failure.status;
  } catch (const cudart::Refusal& refusal) {
    return refusal.code == cudaErrorInvalidResourceHandle ? CUBLAS_STATUS_NOT_INITIALIZED
                                                          : CUBLAS_STATUS_INVALID_VALUE;
  } catch (const std::bad_alloc&) {
    return CUBLAS_STATUS_ALLOC_FAILED;
  }
}

cublasStatus_t run(cublasHandle_t handle, const std::string& name,
                   const std::function<void(const Routine&)>& body) {
  const std::string function = "cublas" + name;
  const char* cause = "";
  const cublasStatus_t status = attempt([&] {
    try {
      body({function, cudart::Handles<cublasContext>::copy_of(handle)});
    } catch (const Failure& failure) {
      cause = failure.cause;
      throw;
    }
  });
  if (status == CUBLAS_STATUS_NOT_INITIALIZED)
    cudart::report_bad_call(function, "its handle was never created, or has been destroyed");
  // A program may ask for an algorithm in order to learn whether there is one.
  if (status == CUBLAS_STATUS_NOT_SUPPORTED && !name.ends_with("Heuristic"))
    cudart::report_bad_call(function, "cuBLAS does not have this combination of types or layouts",
                            cause);
  return status;
}

}  // namespace ferry::cublas
