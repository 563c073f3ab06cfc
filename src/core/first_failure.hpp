#pragma once

#include <exception>
#include <utility>

namespace ferry::detail {

/// Runs steps that must all be attempted, and keeps the first exception to throw later. Each kernel
/// fault reports a separate mistake, so the messages of faults are joined instead.
class FirstFailure {
 public:
  void run(const auto& step) noexcept {
    try {
      step();
    } catch (const std::exception&) {
      keep_current();
    }
  }

  /// Keeps the exception that is being handled. Call it only in a catch block.
  void keep_current() noexcept;

  /// Does nothing if no step has failed since the last call.
  void rethrow() {
    if (first_) std::rethrow_exception(std::exchange(first_, nullptr));
  }

 private:
  std::exception_ptr first_;
};

}  // namespace ferry::detail
