#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "core/fail.hpp"

namespace ferry::backend::cpu {

/// A fault, or none, that is kept for a wait, where a GPU's would surface. Whatever comes after the
/// work has a copy, and the first of those to be waited for throws it.
class PendingFault {
 public:
  PendingFault() = default;
  explicit PendingFault(std::string message) : shared_(std::make_shared<Shared>()) {
    shared_->message = std::move(message);
  }

  /// Takes on the other's fault, unless it has one of its own still to throw.
  void follow(const PendingFault& other) {
    if (!shared_ || shared_->is_thrown) shared_ = other.shared_;
  }

  void throw_once() const {
    if (shared_ && !shared_->is_thrown.exchange(true)) fail(Error::Kind::fault, shared_->message);
  }

 private:
  struct Shared {
    std::string message;
    std::atomic<bool> is_thrown = false;
  };

  std::shared_ptr<Shared> shared_;
};

}  // namespace ferry::backend::cpu
