#pragma once

#include <atomic>

#include "backends/mlu/api.hpp"

namespace ferry::backend::mlu {

/// The state of an open device that its memory, queues and events share.
class Board {
 public:
  explicit Board(int ordinal)
      : choice_(api().choice_of(ordinal)), queues_copies_(api().queues_copies(ordinal)) {}

  Current current() const { return Current(choice_); }
  bool queues_copies() const { return queues_copies_; }

  /// Waits without throwing, for destructors. CNRT may report a failure only once, so the failure
  /// is kept for the next wait.
  void finish_quietly() {
    const Current guard = current();
    if (const Result result = api().finish_device(); !api().succeeds(result)) unreported_ = result;
  }
  void check_wait(Result result, std::string_view doing) {
    api().check(unreported_.exchange(Result::success), "work on the device");
    api().check(result, doing);
  }

 private:
  Api::Choice choice_;
  bool queues_copies_;
  std::atomic<Result> unreported_ = Result::success;
};

}  // namespace ferry::backend::mlu
