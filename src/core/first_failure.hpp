#pragma once

#include <exception>
#include <utility>

namespace ferry::detail {

/// For steps that must all be taken: it keeps the first exception of theirs, to be thrown later.
/// Faults of kernels each tell of a mistake of their own, so those are joined.
class FirstFailure {
 public:
  void run(const auto& step) noexcept {
    try {
      step();
    } catch (const std::exception&) {
      keep_current();
    }
  }

  /// To be called in a handler.
  void keep_current() noexcept;

  /// Does nothing if no step has failed since the last call.
  void rethrow() {
    if (first_) std::rethrow_exception(std::exchange(first_, nullptr));
  }

 private:
  std::exception_ptr first_;
};

}  // namespace ferry::detail
