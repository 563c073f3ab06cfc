// Starts the checker in a checked build, and hands in its report however the process ends.
#include "sdk/cuda/runtime/checked_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <set>

#include "check/rules/rules.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/mpi.hpp"
#include "core/text.hpp"
#include "report/json.hpp"
#include "report/sarif.hpp"
#include "sdk/cuda/runtime/allocations.hpp"
#include "sdk/cuda/runtime/embedded.hpp"
#include "sdk/journal/findings_log.hpp"

namespace ferry::cudart {
namespace {

using sdk::Journal;

constexpr int status_of_finding = 1;
constexpr int status_of_tool_error = 2;

enum class End { exit, abrupt_exit, exec, crash, unsupported, first_error };

/// One process of a checked program. Under `ferry check`, it only logs its findings, and the
/// command prints them and chooses the exit status. Otherwise the process does both itself, and the
/// first checked process also collects its descendants' findings.
class CheckedProcess final : public check::Recorder {
 public:
  CheckedProcess() : journal_(sdk::map_journal(sdk::open_journal().get())) {
    if (journal_ && journal_->reader == Journal::Reader::ferry_exec) {
      exec_journal_ = std::exchange(journal_, nullptr);
      exec_log_.emplace(*exec_journal_).set_settled(false);
    }
    if (journal_ && journal_->reader != Journal::Reader::ferry_run) {
      log_.emplace(*journal_);
      running_.emplace();
    } else {
      own_journal_ = new sdk::OwnJournal(Journal::Reader::checked_program);
      journal_ = &**own_journal_;
    }
    check::Options options = check::Options::from_environment();
    suppressions_ = options;
    sarif_pattern_ = is_under_ferry() ? "" : output_named_by(check::sarif_variable);
    if (is_under_ferry()) {
      options.suppressed.clear();
      options.obeys_comments = false;
    } else {
      report_pattern_ = output_named_by(check::report_variable);
    }
    write_report({}, "unfinished");
    checker = std::make_unique<check::Checker>(options, check::Context::Subject::program,
                                               check::make_rules, this);
    checker->unseal_memory = [](const void* start) { allocations().device_heap().unseal(start); };
  }

  bool is_first() const { return own_journal_ || journal_->checked_processes == 1; }

  void record(const check::Report& so_far) override {
    if (log_) log_->add_news(so_far);
    if (exec_log_) exec_log_->add_news(so_far);
    if (has_ended_) return;
    write_report(so_far, "unfinished");
    if (!is_under_ferry()) announce_new_errors(so_far);
    if (own_journal_ && so_far.count(check::Severity::error) != 0) set_untold(true);
  }
  void set_settled(bool is_settled) override {
    if (log_) log_->set_settled(is_settled);
  }

  void consider_stopping(const check::Report& so_far) override {
    check::Report shown = so_far;
    suppressions_.apply_to(shown);
    if (shown.count(check::Severity::error) == 0 || has_ended_) return;
    std::fflush(stdout);
    hand_in(End::first_error);
    // A debugger stops even for a signal that is ignored.
    std::signal(SIGTRAP, SIG_IGN);
    std::raise(SIGTRAP);
    _exit(status_of_finding);
  }

  void before_fork() {
    forking_.emplace(checker->engine().scheduler_lock());
    // Take the child's RunningMark before the fork, since the parent may end at once afterwards.
    if (own_journal_) running_.emplace();
  }
  void in_parent() {
    if (own_journal_) running_.reset();
    forking_.reset();
  }
  void in_child() {
    process_ = getpid();
    own_journal_ = nullptr;
    exec_journal_ = nullptr;
    exec_log_.reset();
    log_.emplace(*journal_);
    checker->engine().leave_parent();
    forking_.reset();
  }

  /// Concludes the check and delivers the report. Returns the status that the process should end
  /// with instead of its own, if any.
  std::optional<int> hand_in(End end, std::optional<int> status = {}) {
    // The child of a vfork shares this memory with its parent.
    if (getpid() != process_ || has_ended_.exchange(true)) return {};
    const bool is_outlived = own_journal_ && (end == End::exit || end == End::abrupt_exit) &&
                             !sdk::RunningMark::wait_for_all();
    check::Report report = conclude(end == End::exit, end == End::first_error);
    if (end == End::unsupported) report.doubt = "the program did not come to its end";
    if (is_outlived) {
      report.doubt =
          fmt::format("a process that the program started was still running {} s after its end",
                      sdk::grace_seconds);
    }
    const std::optional<int> instead = is_under_ferry() ? std::nullopt : show(report, end, status);
    set_untold(false);
    if (exec_log_) {
      exec_log_->conclude(report);
      exec_log_->set_settled(true);
    }
    has_ended_ = end != End::exec;  // An exec may fail, and the process then goes on.
    return instead;
  }

  std::unique_ptr<check::Checker> checker;

 private:
  bool is_under_ferry() const { return journal_->reader == Journal::Reader::ferry_check; }

  /// The report comes at the end, which a program that is killed or calls MPI_Abort never reaches.
  /// So each error also gets one line at once, which shows a test runner the test that it is in.
  void announce_new_errors(const check::Report& so_far) {
    if (suppressions_.stops_at_error) return;
    for (const check::Finding& finding : so_far.findings) {
      if (severity_of(finding.kind) == check::Severity::error &&
          announced_.size() < check::most_findings_shown &&
          announced_.insert(identity_of(finding)).second)
        dprintf(STDERR_FILENO, "%s", with_rank(announcement_of(finding)).c_str());
    }
  }

  /// Tells `ferry exec` whether this process has errors that it has not printed yet. Code that
  /// Ferry has not compiled or linked can end the process before the checker prints them.
  void set_untold(bool is_untold) {
    if (!exec_journal_ || std::exchange(has_untold_errors_, is_untold) == is_untold) return;
    is_untold ? ++exec_journal_->untold_errors : --exec_journal_->untold_errors;
  }

  check::Report conclude(bool looks_for_leaks, bool is_at_first_error) {
    const executor::SchedulerLock::Guard guard(checker->engine().scheduler_lock());
    check::Report report = checker->engine().conclude(looks_for_leaks);
    if (is_at_first_error) report.skip("all", "after the first error");
    if (log_) log_->conclude(report);
    set_settled(true);
    if (own_journal_) own_journal_->collect_into(report);
    return report;
  }

  std::optional<int> show(const check::Report& report, End end, std::optional<int> status) const {
    const bool is_written = write_report(report,
                                         end == End::crash         ? "crash"
                                         : end == End::unsupported ? "unsupported"
                                         : report.ran_out_of_time  ? "timeout"
                                                                   : "ran",
                                         status);
    if (end == End::exit) std::fflush(stdout);
    if (!report.findings.empty() || !report.traffic.empty() || !report.skipped.empty() ||
        !report.doubt.empty())
      dprintf(STDERR_FILENO, "%s", with_rank(to_string(report)).c_str());
    if (report.count(check::Severity::error) != 0) return status_of_finding;
    return is_written && report.doubt.empty() ? std::nullopt : std::optional(status_of_tool_error);
  }

  /// Returns the path pattern in an environment variable. Throws if the file cannot be written.
  std::string output_named_by(const char* variable) const {
    const std::string path = environment(variable);
    std::string pattern = path.empty() ? "" : std::filesystem::absolute(path);
    if (!own_path(pattern).empty()) check_output(own_path(pattern));
    return pattern;
  }

  /// Returns the file that this process writes for a pattern. A descendant writes none, and gets an
  /// empty path, unless the pattern has %p.
  std::string own_path(std::string pattern) const {
    const std::size_t at = pattern.find("%p");
    if (at != npos) return pattern.replace(at, 2, std::to_string(process_));
    return own_journal_ && !pattern.empty() ? path_for_rank(pattern) : "";
  }

  bool write_report(const check::Report& report, const char* outcome,
                    std::optional<int> status = {}) const try {
    if (const std::string path = own_path(report_pattern_); !path.empty()) {
      nlohmann::ordered_json json{{"schema", 1}, {"outcome", outcome}, {"program_exit", nullptr}};
      if (status) json["program_exit"] = *status;
      json.update(to_json(report));
      write_file(path, json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace), "\n");
    }
    if (const std::string path = own_path(sarif_pattern_); !path.empty()) {
      check::Report told = report;
      if (told.doubt.empty() && outcome != std::string_view("ran"))
        told.doubt = "the program did not come to its end";
      write_file(path, to_sarif(told));
    }
    return true;
  } catch (const Error& error) {
    std::fprintf(stderr, "ferry: %s\n", error.what());
    return false;
  }

  Journal* journal_;
  // Set only in the process that collects the findings. The others have `log_`.
  const sdk::OwnJournal* own_journal_ = nullptr;
  Journal* exec_journal_ = nullptr;
  std::optional<sdk::FindingsLog> exec_log_;
  bool has_untold_errors_ = false;
  std::optional<sdk::FindingsLog> log_;
  std::optional<sdk::RunningMark> running_;
  check::Options suppressions_;
  std::set<std::string> announced_;
  std::string report_pattern_;
  std::string sarif_pattern_;
  pid_t process_ = getpid();
  std::atomic<bool> has_ended_ = false;
  std::optional<executor::SchedulerLock::Guard> forking_;
};

/// Never destroyed: a program's own destructors are checked too.
CheckedProcess* process = nullptr;

void at_exit(int status, void*) {
  const std::optional<int> instead = process->hand_in(End::exit, status & 0xFF);
  if (!instead) return;
  std::fflush(nullptr);
  _exit(*instead);
}

/// Redirects output whose reader has gone, as with `head`, so that the program is still checked to
/// its end.
void on_broken_pipe(int signal) {
  const int saved = errno;
  bool was_output = false;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    pollfd state{stream, 0, 0};
    if (poll(&state, 1, 0) != 1) continue;
    was_output = true;
    if (const Descriptor nowhere{open("/dev/null", O_WRONLY | O_CLOEXEC)})
      dup2(nowhere.get(), stream);
  }
  errno = saved;
  if (was_output) return;
  report_before_crash();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void start() {
  // Under a limit on file sizes, creating the journal should fail with a message and not a signal.
  const auto on_file_too_large = std::signal(SIGXFSZ, SIG_IGN);
  process = new CheckedProcess;
  std::signal(SIGXFSZ, on_file_too_large);
  on_exit(at_exit, nullptr);
  pthread_atfork([] { process->before_fork(); }, [] { process->in_parent(); },
                 [] { process->in_child(); });
  // Only the first process survives a closed pipe, since a parent may close a descendant's output
  // in order to stop it.
  if (process->is_first() && std::signal(SIGPIPE, on_broken_pipe) == SIG_IGN)
    std::signal(SIGPIPE, SIG_IGN);
  allocations();  // Its first call installs the handlers of the other signals.
}

}  // namespace

check::Checker* checker() {
  if (embedded()) return &embedded()->checker();
  return process ? process->checker.get() : nullptr;
}

std::optional<int> report_unsupported() {
  return process ? process->hand_in(End::unsupported) : std::nullopt;
}

void report_before_crash() {
  if (!process) return;
  alarm(5);  // The crash may have left a lock held, so limit the wait.
  process->hand_in(End::crash);
}

}  // namespace ferry::cudart

extern "C" {
#pragma GCC visibility push(default)

ferry::check::Monitor* ferry_start_checking() {
  try {
    if (!ferry::cudart::checker()) ferry::cudart::start();
  } catch (const ferry::Error& error) {
    std::fprintf(stderr, "ferry: %s\n", error.what());
    _exit(ferry::cudart::status_of_tool_error);
  }
  return ferry::cudart::checker();
}

/// Called before _exit and similar functions, which run no exit handlers. Returns the status to end
/// with.
int ferry_before_exit(int status) {
  using namespace ferry::cudart;
  return process->hand_in(End::abrupt_exit, status & 0xFF).value_or(status);
}

/// Called before an exec. The next program knows nothing of this one's errors, so a process that
/// has to report any through its exit status ends here instead.
void ferry_before_exec() {
  using namespace ferry::cudart;
  if (const std::optional<int> status = process->hand_in(End::exec)) _exit(*status);
}

ferry::check::MemoryChecker* ferry_memory_checker() { return ferry::cudart::checker(); }

#pragma GCC visibility pop
}
