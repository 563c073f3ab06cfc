#pragma once

#include <sys/types.h>

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

namespace ferry::sdk {

class Stream;

/// The point in a stream after its first `commands`. With no stream, a point long past.
struct Mark {
  std::shared_ptr<Stream> stream{};
  std::uint64_t commands = 0;

  /// Runs all that comes before, on the caller, or waits for whoever has begun to.
  void reach() const;
  /// If it is not, a stream that starts soon does so now.
  bool is_reached() const;
  /// Has the stream's own thread start now, and waits for it until `gives_up`.
  void await(const std::function<bool()>& gives_up) const;
};

/// Work in order, put off until someone waits for it. So a program that forgets to wait sees old
/// values, as on a GPU, and does so on every run.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  /// `soon` also starts work that no one has waited for within a moment, on a thread of its own,
  /// so that a kernel and the host can spin on each other.
  enum class Start { on_wait, soon };

  explicit Stream(Start start = Start::soon) : start_(start) {}

  /// `work`, which may be empty, runs after the stream's earlier commands and after the marks.
  Mark submit(std::function<void()> work, std::vector<Mark> after = {});
  /// With no stream if all has been done.
  Mark end();

  /// Whether the caller is within some command's work.
  static bool is_working();

 private:
  friend Mark;

  struct Command {
    std::function<void()> work;
    std::vector<Mark> after;
  };

  void run_until(std::uint64_t commands);
  void run_unattended();

  const Start start_;
  // All streams share one mutex.
  std::deque<Command> waiting_;
  std::uint64_t submitted_ = 0;
  std::uint64_t done_ = 0;
  bool is_busy_ = false;
  pid_t thread_process_ = 0;  // The process in which it has a thread, if any.
  bool is_hurried_ = false;
  std::condition_variable hurried_;
};

}  // namespace ferry::sdk
