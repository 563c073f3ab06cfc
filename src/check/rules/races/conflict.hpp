#pragma once

#include "check/rules/races/happens_before.hpp"
#include "check/wording.hpp"

namespace ferry::check {

/// The races between two lines during one operation. Their pattern says more than any one does.
class Conflict {
 public:
  /// One side of the first race.
  struct Side {
    Access::Kind kind;
    unsigned thread;
  };

  Conflict(Finding& finding, const MemoryAccess& access, Side earlier,
           HappensBefore::Distance distance);

  const Operation& operation() const { return *operation_; }
  void add(const MemoryAccess& access, Access::Kind earlier);
  void note_values(bool are_equal) { (are_equal ? equal_stores_ : unequal_stores_)++; }
  /// Words the finding from all that has been added.
  void conclude() const;

 private:
  std::string message() const;
  std::string cause() const;
  std::string cause_across_operations() const;
  std::string cause_of_stores() const;
  bool is_at_one_line() const;

  Finding& finding_;
  OperationPtr operation_;
  Side earlier_;
  Side later_;
  HappensBefore::Distance distance_;

  Address allocation_start_;
  bool is_shared_;
  std::string allocation_name_;
  std::string element_;
  Unit unit_;
  Bitmap conflicting_;  // By element.

  std::uint64_t stores_ = 0;
  bool has_reads_ = false;
  std::uint64_t equal_stores_ = 0;
  std::uint64_t unequal_stores_ = 0;
};

}  // namespace ferry::check
