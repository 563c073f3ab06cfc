#pragma once

#include "check/rules/races/happens_before.hpp"
#include "check/wording.hpp"

namespace ferry::check {

/// Gathers the races between two lines during one operation. Their pattern says more about the
/// cause than any single race does.
class Conflict {
 public:
  /// What is known of the first race.
  struct First {
    memory_model::Pair pair;
    memory_model::Ruling ruling;
    Flags::Attempt attempt;
    unsigned earlier_thread;
    Operation earlier_operation;
  };

  Conflict(Finding& finding, const MemoryAccess& access, First first);

  const Operation& operation() const { return *operation_; }

  // These two record a race and the values that it stored. Each returns whether that turns a
  // warning into an error.
  bool add(const MemoryAccess& access, const memory_model::Pair& pair);
  bool note_values(bool are_equal);

  /// Writes the finding's message, cause and figures from all that has been added.
  void conclude() const;

 private:
  /// Returns whether all races so far are stores of the same value, either by the lanes of one warp
  /// or to a single element such as a flag.
  bool is_same_value_idiom() const;
  std::string message() const;
  std::string cause() const;
  std::string cause_by_ruling() const;
  std::string cause_across_operations() const;
  std::string cause_of_stores() const;
  bool is_at_one_line() const;

  Finding& finding_;
  OperationPtr operation_;
  First first_;
  unsigned later_thread_;

  Address allocation_start_;
  std::size_t first_element_;
  bool is_shared_;
  bool is_random_state_;
  std::string allocation_name_;
  std::string element_;
  Unit unit_;
  Bitmap conflicting_;  // One bit for each element that has had a race.

  std::uint64_t stores_ = 0;
  bool has_reads_ = false;
  bool has_atomics_ = false;
  bool has_several_elements_ = false;
  bool has_several_warps_ = false;
  std::uint64_t equal_stores_ = 0;
  std::uint64_t unequal_stores_ = 0;
};

}  // namespace ferry::check
