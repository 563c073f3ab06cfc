#pragma once

#include "backends/backend.hpp"
#include "check/order.hpp"
#include "check/transfer.hpp"
#include "executor/executor.hpp"

namespace ferry::check {
class Checker;
}

namespace ferry::backend::cpu {

/// Where a device's buffers lie. This base class serves `cpu`, and uses ordinary host memory.
class Space : public executor::Machine {
 public:
  virtual std::unique_ptr<Memory> allocate_memory(std::size_t bytes);
  virtual void copy(void* to, const void* from, std::size_t bytes);
  /// Returns null on `cpu`, which has no checker.
  virtual check::Checker* checker() const { return nullptr; }

  // These return what went wrong, if anything. `stream` stands for the queue.
  virtual std::optional<std::string> launch(const executor::Launch& launch, check::StreamId stream);
  /// Tells the checker of a copy or a fill that has just been done.
  virtual std::optional<std::string> note_copy(const check::Transfer&, check::StreamId) {
    return {};
  }

  // These two only tell the checker how queues are ordered. mark() returns the point that the queue
  // has reached once it has waited for `after`, which may be null.
  virtual check::OperationPtr mark(check::StreamId, const check::Operation* /*after*/) {
    return nullptr;
  }
  virtual void note_wait_for(const check::Operation*) {}
};

/// Makes the Space of `sim`. The checker sees every access, and the host can touch the memory only
/// inside as_worker().
std::unique_ptr<Space> checked_space();

inline std::byte* address(Span span) {
  return span.memory ? static_cast<std::byte*>(span.memory->native()) + span.offset : nullptr;
}

/// Returns the fault's message. Throws Error::Kind::unsupported if the kernel reached a feature
/// that Ferry lacks.
std::optional<std::string> describe_fault(const std::optional<executor::Fault>& fault);

}  // namespace ferry::backend::cpu
