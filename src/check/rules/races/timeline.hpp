#pragma once

#include <vector>

#include "check/shadow.hpp"

namespace ferry::check {

/// Records which operation and block ran at each time. Only one runs at a time, so a stamp's time
/// is enough to identify both.
class Timeline {
 public:
  struct Author {
    const Operation* operation;  ///< Null if it is so old that it has been forgotten.
    std::uint64_t block;

    bool operator==(const Author&) const = default;
  };

  Time now() const { return now_; }
  /// Advances the time, and returns a value that is later than every stamp so far.
  Time tick() { return ++now_; }

  /// Attributes the stamps from now on to this operation and block. Returns the new time.
  Time begin(const OperationPtr& operation, std::uint64_t block);
  bool is_running(const OperationPtr& operation) const {
    return !spells_.empty() && spells_.back().operation == operation;
  }
  Author author_of(Time time) const;

  /// Clears the timeline and returns true, provided that no operation numbered above `settled` has
  /// run.
  bool forget_if_all_before(std::uint64_t settled);

 private:
  /// A run of consecutive blocks that each took the same number of ticks, as most blocks do.
  struct Spell {
    OperationPtr operation;
    Time start;
    std::uint64_t first_block;
    std::uint64_t blocks = 1;
    Time each = 0;
  };

  Time now_ = 1;
  std::vector<Spell> spells_;
  std::uint64_t latest_number_ = 0;
};

}  // namespace ferry::check
