#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace ferry::backend::cpu {

/// Faults that are held back until a wait, where a GPU would report them. Each event and queue that
/// follows the faulty work shares them, and the first to be waited for throws them.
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
    /// How many later faults were dropped for lack of room.
    std::atomic<std::size_t> left_out = 0;
  };

  void forget_thrown();

  std::vector<std::shared_ptr<Fault>> faults_;
};

}  // namespace ferry::backend::cpu
