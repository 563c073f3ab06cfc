#pragma once

#include <unordered_map>

namespace ferry::executor {

/// Tracks the flags on which the threads of a checked launch spin, so that a waiter sees each
/// signal. If a thread signalled twice before a waiter had looked, the waiter would see the second
/// signal and be ordered by it, though on a GPU it may go on after the first. That would hide a
/// race, as when a grid's second barrier is missing. `thread` is any address unique to a thread.
class AwaitedFlags {
 public:
  void note_poll(const volatile void* flag, const void* thread, bool is_spinning) {
    if (turns_left_ == 0) return;
    if (is_spinning && unseen_.size() < most_flags) unseen_.try_emplace(flag);
    if (const auto found = unseen_.find(flag); found != unseen_.end() && found->second != thread)
      found->second = nullptr;
  }

  void note_signal(const volatile void* flag, const void* thread) {
    if (const auto found = unseen_.find(flag); found != unseen_.end()) found->second = thread;
  }

  /// Whether the thread should let the others have a turn before it signals again.
  bool owes_a_turn(const volatile void* flag, const void* thread) {
    const auto found = turns_left_ == 0 ? unseen_.end() : unseen_.find(flag);
    if (found == unseen_.end() || found->second != thread) return false;
    if (--turns_left_ == 0) unseen_.clear();
    return true;
  }

 private:
  static constexpr std::size_t most_flags = 1024;

  /// Maps each flag to the thread whose signal no other thread has polled yet, or to null.
  std::unordered_map<const volatile void*, const void*> unseen_;
  /// Extra turns are limited, since each is slow and a protocol shows its faults in its first
  /// rounds.
  unsigned turns_left_ = 64;
};

}  // namespace ferry::executor
