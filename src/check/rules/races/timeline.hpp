#pragma once

#include <vector>

#include "check/shadow.hpp"

namespace ferry::check {

/// Who ran when. One block or operation runs at a time, so a stamp needs only a time to name both.
class Timeline {
 public:
  struct Author {
    const Operation* operation;  ///< Null if it is so old that it has been forgotten.
    std::uint64_t block;

    bool operator==(const Author&) const = default;
  };

  Time now() const { return now_; }
  /// Every stamp so far is earlier than the result.
  Time tick() { return ++now_; }

  /// From now on, stamps are this author's. Returns tick().
  Time begin(const OperationPtr& operation, std::uint64_t block);
  bool is_running(const OperationPtr& operation) const {
    return !spells_.empty() && spells_.back().operation == operation;
  }
  Author author_of(Time time) const;

  /// Forgets all, and returns true, if no operation after number `settled` has run.
  bool forget_if_all_before(std::uint64_t settled);

 private:
  /// Consecutive blocks that each took the same time, as a kernel's mostly do.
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
