#pragma once

#include <barrier>
#include <functional>
#include <thread>
#include <vector>

namespace peers {

/// Long-lived threads, so that a peer is not charged for starting them.
class Team {
 public:
  using Task = std::function<void(std::size_t begin, std::size_t end)>;

  explicit Team(std::size_t size) : size_(size), meeting_(static_cast<std::ptrdiff_t>(size)) {
    for (std::size_t member = 1; member < size; ++member) {
      threads_.emplace_back([this, member] {
        while (take_part(member)) {
        }
      });
    }
  }
  ~Team() { share(0, nullptr); }

  /// Gives each thread an equal part of [0, count). No task dismisses them.
  void share(std::size_t count, Task task) {
    count_ = count;
    task_ = std::move(task);
    take_part(0);
  }

 private:
  bool take_part(std::size_t member) {
    meeting_.arrive_and_wait();
    if (!task_) return false;
    task_(count_ * member / size_, count_ * (member + 1) / size_);
    meeting_.arrive_and_wait();
    return true;
  }

  std::size_t size_;
  std::size_t count_ = 0;
  Task task_;
  std::barrier<> meeting_;
  std::vector<std::jthread> threads_;
};

}  // namespace peers
