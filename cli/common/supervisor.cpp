#include "cli/common/supervisor.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <filesystem>
#include <fstream>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/progress.hpp"

namespace ferry::cli {
namespace fs = std::filesystem;
namespace {

using Cause = Ending::Cause;
using Processes = std::vector<pid_t>;
constexpr std::array interrupts{SIGINT, SIGTERM, SIGHUP, SIGQUIT};
constexpr timespec short_interval{0, 5'000'000};

Processes descendants(const Processes& spared) {
  Processes found{getpid()};
  for (std::size_t i = 0; i < found.size(); ++i) {
    std::error_code ended;
    for (fs::directory_iterator task(fmt::format("/proc/{}/task", found[i]), ended);
         task != end(task); task.increment(ended)) {
      std::ifstream children(task->path() / "children");
      for (pid_t child = 0; children >> child;) {
        if (std::ranges::count(spared, child) == 0) found.push_back(child);
      }
    }
  }
  found.erase(found.begin());
  return found;
}

std::size_t resident_bytes(pid_t process) {
  std::size_t pages = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> pages >> pages;
  return pages * static_cast<std::size_t>(getpagesize());
}

std::size_t resident_bytes_of_tree(pid_t child, const Processes& spared) {
  std::size_t bytes = resident_bytes(child);
  for (const pid_t process : descendants(spared))
    bytes += process == child ? 0 : resident_bytes(process);
  return bytes;
}

pid_t start_child(const std::function<int()>& work, const sigset_t& mask) {
  const pid_t child = fork();
  if (child < 0)
    fail(Error::Kind::system, "cannot start a process: " + std::generic_category().message(errno));
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  _exit([&]() noexcept { return work(); }());
}

void reap() {
  while (waitpid(-1, nullptr, WNOHANG) > 0) {
  }
}

void end_descendants(const Processes& spared) {
  for (Processes left = descendants(spared); !left.empty(); left = descendants(spared)) {
    bool any_can_end = false;
    for (const pid_t process : left) any_can_end |= kill(process, SIGKILL) == 0;
    if (!any_can_end) return;
    reap();
  }
}

}  // namespace

bool Ending::is_interrupt() const {
  return cause == Cause::signal && std::ranges::count(interrupts, code) != 0;
}

Supervisor::Supervisor() : inherited_(descendants({})) {
  sigemptyset(&watched_);
  sigaddset(&watched_, SIGCHLD);
  for (const int signal : interrupts) sigaddset(&watched_, signal);
  sigprocmask(SIG_BLOCK, &watched_, &mask_before_);
  std::signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // So that a process whose parent has ended can still be found.
}

Supervisor::~Supervisor() {
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

Ending Supervisor::run(const Limits& limits, const std::function<int()>& work,
                       const std::function<std::string()>& doing) const {
  const auto start = std::chrono::steady_clock::now();
  const pid_t child = start_child(work, mask_before_);

  Ending ending;
  int status = 0;
  rusage usage{};
  const auto is_over_memory = [&](std::size_t bytes) {
    ending.peak_memory_bytes = std::max(ending.peak_memory_bytes, bytes);
    return limits.memory_bytes != 0 && bytes > limits.memory_bytes;
  };
  const auto elapsed = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const timespec interval =
      limits.seconds > 0 || limits.memory_bytes != 0 ? short_interval : timespec{1, 0};
  double next_progress = 3;
  while (wait4(child, &status, WNOHANG, &usage) == 0) {
    siginfo_t info{};
    const int signal = sigtimedwait(&watched_, &info, &interval);
    // The terminal's signals have reached the child by themselves.
    if (signal > 0 && signal != SIGCHLD && info.si_code != SI_KERNEL) kill(child, signal);
    if (ending.cause != Cause::exit) continue;
    if (doing && elapsed() >= next_progress) {
      show_progress(fmt::format("after {:.0f} s, still {}", elapsed(), doing()));
      next_progress += std::min(2 * next_progress, 60.0);
    }
    if (limits.seconds > 0 && elapsed() > limits.seconds) ending.cause = Cause::time_limit;
    if (limits.memory_bytes != 0 && is_over_memory(resident_bytes_of_tree(child, inherited_)))
      ending.cause = Cause::memory_limit;
    if (ending.cause != Cause::exit) kill(child, SIGKILL);
  }
  ending.seconds = elapsed();
  if (ending.cause == Cause::exit) ending.has_stopped_others = !wait_for_others(limits);
  end_descendants(inherited_);

  // A peak between two looks counts too, so that the outcome does not depend on luck.
  if (is_over_memory(static_cast<std::size_t>(usage.ru_maxrss) * kib))
    ending.cause = Cause::memory_limit;
  if (ending.cause == Cause::exit && WIFSIGNALED(status)) ending.cause = Cause::signal;
  ending.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  return ending;
}

bool Supervisor::wait_for_others(const Limits& limits) const {
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::duration<double>(limits.grace_seconds);
  for (reap(); !descendants(inherited_).empty(); reap()) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    if (limits.memory_bytes != 0 && resident_bytes_of_tree(0, inherited_) > limits.memory_bytes)
      return false;
    const int signal = sigtimedwait(&watched_, nullptr, &short_interval);
    if (signal > 0 && signal != SIGCHLD) return false;
  }
  return true;
}

Ending run_tidily(const Limits& limits, const std::function<int()>& work,
                  const std::function<std::string()>& doing) {
  const Ending ending = [&] {
    // Declared first, so that signals stay blocked until the folder has been removed.
    const Supervisor supervisor;
    const TemporaryFolder scratch;
    const auto in_scratch = [&] {
      setenv("TMPDIR", scratch.path().c_str(), 1);
      return work();
    };
    return supervisor.run(limits, in_scratch, doing);
  }();
  if (ending.is_interrupt()) end_by(ending.code);
  return ending;
}

void end_by(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  _exit(128 + signal);  // The first process of a container is not ended by its own signals.
}

}  // namespace ferry::cli
