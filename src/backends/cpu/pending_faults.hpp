#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace ferry::backend::cpu {

/// Faults that are kept for a wait, where a GPU's would surface. Whatever comes after the work has
/// a copy, and the first of those to be waited for throws them.
class PendingFaults {
 public:
  /// A repeat of one that is still to be thrown adds nothing.
  void add(std::string message);
  void follow(const PendingFaults& other);
  /// Throws one error for all that have not been thrown yet, if there are any.
  void throw_once() const;

 private:
  struct Fault {
    std::string message;
    std::atomic<bool> is_thrown = false;
    std::atomic<std::size_t> left_out = 0;  ///< Later faults, for which there was no room.
  };

  void forget_thrown();

  std::vector<std::shared_ptr<Fault>> faults_;
};

}  // namespace ferry::backend::cpu
