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

/// The point in a stream after its first `commands`. A mark with no stream is always reached.
struct Mark {
  std::shared_ptr<Stream> stream{};
  std::uint64_t commands = 0;

  /// Runs all work before the mark on the calling thread, or waits for a thread that is already
  /// running it.
  void reach() const;
  /// Returns whether all work before the mark is done. If not, a Start::soon stream begins it now.
  bool is_reached() const;
  /// Has the stream's own thread start now, and waits until the mark is reached or `gives_up`
  /// returns true.
  void await(const std::function<bool()>& gives_up) const;
};

/// A queue of work that is put off until someone waits for it. A program that forgets to wait
/// therefore sees old values, as on a GPU, and does so on every run.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  /// With `soon`, a background thread also starts any work that no one has waited for after a short
  /// delay, so that a kernel and the host can spin on each other.
  enum class Start { on_wait, soon };

  explicit Stream(Start start = Start::soon) : start_(start) {}

  /// `work`, which may be empty, runs after the stream's earlier commands and after the marks.
  Mark submit(std::function<void()> work, std::vector<Mark> after = {});
  /// Returns the mark after the last command, or a mark with no stream if all work is done.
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
  // One mutex, which all streams share, guards the members below.
  std::deque<Command> waiting_;
  std::uint64_t submitted_ = 0;
  std::uint64_t done_ = 0;
  bool is_busy_ = false;
  pid_t thread_process_ = 0;  // The process in which its background thread runs, or 0.
  bool is_hurried_ = false;
  std::condition_variable hurried_;
};

}  // namespace ferry::sdk
