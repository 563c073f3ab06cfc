#pragma once

#include "check/routine_operand.hpp"
#include "sdk/cuda/runtime/streams.hpp"

// How a library, such as cuBLAS, does its work in a stream.
namespace ferry::cudart {

/// A routine calls use() for each operand before it touches that memory. An invalid operand ends
/// the routine and sets the sticky error, as a kernel's fault does.
class Operands {
 public:
  Operands(std::string_view function, check::OperationPtr operation)
      : function_(function), operation_(std::move(operation)) {}

  void use(const check::RoutineOperand& operand) const;

 private:
  std::string_view function_;
  check::OperationPtr operation_;
};

/// Queues a routine. `work` may access device memory, and in a capture it becomes one node.
Point enqueue_routine(cudaStream_t stream, const std::string& function,
                      const std::function<void(const Operands&)>& work);

/// Call this before the host dereferences a pointer that should be a host pointer. In a checked
/// build it refuses device memory. In a plain build the access then crashes, as with the real
/// library.
void require_on_host(std::string_view function, std::string_view name, const void* pointer,
                     const char* cause);

/// Tells a checker, if there is one, that a library has refused the caller's call.
void report_bad_call(std::string_view function, std::string_view problem, std::string cause = {});

}  // namespace ferry::cudart
