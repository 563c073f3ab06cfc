#include "cli/run/run.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <memory>

#include "check/symbols/debug_info.hpp"
#include "cli/run/opencl_check.hpp"
#include "compiler/driver/program_build.hpp"
#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "core/thread_pool.hpp"
#include "executor/warp_plan.hpp"
#include "sdk/journal/findings_log.hpp"

namespace ferry::cli {
namespace fs = std::filesystem;
namespace {

using Cause = Ending::Cause;
using Outcome = RunResult::Outcome;
using sdk::Journal;

/// The name of the first file, less its extension.
fs::path program_name(const compiler::BuildRequest& request) {
  const auto file = std::ranges::find_if(
      request.inputs, [](const auto& input) { return !input.text.starts_with('-'); });
  return file == request.inputs.end() ? "program" : fs::path(file->text).stem();
}

Outcome outcome_of(const Error& error) {
  if (error.kind() == Error::Kind::compile) return Outcome::compile_error;
  return error.kind() == Error::Kind::unsupported ? Outcome::unsupported : Outcome::tool_error;
}

std::string describe(const Ending& ending, const Limits& limits, std::string_view what) {
  if (ending.cause == Cause::time_limit)
    return fmt::format("{} was stopped at its limit of {} s", what, limits.seconds);
  if (ending.cause == Cause::memory_limit)
    return fmt::format("{} went over its memory limit of {}", what,
                       format_bytes(limits.memory_bytes));
  return fmt::format("{} was ended by signal {} ({})", what, ending.code, strsignal(ending.code));
}

/// The build needs limits too, since a source can keep a compiler busy. They are raised, because
/// limits that suit the program could stop any build.
Limits build_limits(Limits limits) {
  if (limits.seconds > 0) limits.seconds = std::max(limits.seconds, 60.0);
  if (limits.memory_bytes != 0) limits.memory_bytes = std::max(limits.memory_bytes, 2 * gib);
  return limits;
}

std::string text_of(const auto& field) {
  return {field.data(), strnlen(field.data(), field.size())};
}

class Run {
 public:
  explicit Run(const RunRequest& request)
      : request_(request), build_request_(compiler::parse_nvcc_flags(request.build_arguments)) {
    if (build_request_.goal != compiler::BuildRequest::Goal::link)
      refuse("this command builds a whole program", "For single steps, use ferry cc.");
    if (request.checks) prepare_checks();
    // A bad setting is better refused now than at the first launch.
    thread_count();
    executor::vector_setting();
  }

  /// Builds the program, and returns a result only if that fails.
  std::optional<RunResult> build() const {
    const Limits limits = build_limits(request_.limits);
    const auto work = [&] {
      // The compiler's files go in scratch_, so that none is left behind however the build ends.
      setenv("TMPDIR", scratch_.path().c_str(), 1);
      try {
        compiler::write_program(program_, compiler::ProgramBuild(build_request_).link());
        return static_cast<int>(Outcome::ran);
      } catch (const Error& error) {
        return leave_problem(outcome_of(error), error.what());
      } catch (const std::exception& error) {
        return leave_problem(Outcome::tool_error, error.what());
      }
    };
    const Ending ending = supervisor_.run(limits, work, [] { return "building"; });
    if (ending.is_interrupt())
      return RunResult{Outcome::crash, describe(ending, limits, "the build"), ending};
    if (ending.cause != Cause::exit) {
      return RunResult{ending.cause == Cause::signal ? Outcome::tool_error : Outcome::compile_error,
                       describe(ending, limits, "the build")};
    }
    return ending.code == 0 ? std::nullopt
                            : std::optional(left_problem(static_cast<Outcome>(ending.code)));
  }

  RunResult execute() const {
    journal_->device_memory_limit = request_.limits.memory_bytes;
    Limits limits = request_.limits;
    if (request_.checks) limits.grace_seconds = sdk::grace_seconds;
    const Ending ending = supervisor_.run(
        limits, [&] { return become_program(); }, [&] { return describe_progress(); });
    if (fs::file_size(problem_.path()) != 0) return left_problem(Outcome::tool_error);
    RunResult result{.ending = ending};
    if (ending.cause != Cause::exit) {
      result.outcome = ending.cause == Cause::time_limit ? Outcome::timeout : Outcome::crash;
      result.problem = describe(ending, request_.limits, "the program");
    }
    if (ending.cause == Cause::signal) result.problem += locate_crash(ending.code);
    if (std::string lack = text_of(journal_->unsupported); !lack.empty()) {
      result.outcome = Outcome::unsupported;
      result.problem = std::move(lack);
    }
    read_journal(result);
    if (request_.checks) read_report(result, *request_.checks);
    return result;
  }

 private:
  void prepare_checks() {
    build_request_.build = compiler::Build::checked;
    const compiler::ProgramBuild build(build_request_);
    if (build.links_opencl()) opencl_.emplace(build);
  }

  void read_report(RunResult& result, const check::Options& options) const {
    check::Report& report = result.report;
    journal_.collect_into(report);
    if (opencl_) opencl_->add_findings(report);
    options.apply_to(report);
    if (report.ran_out_of_time) {
      result.outcome = Outcome::timeout;
      result.problem = "a kernel was stopped at its time limit";
    }
    if (result.outcome != Outcome::ran) {
      report.doubt = "the program did not come to its end";
    } else if (journal_->checked_processes == 0) {
      report.doubt = "the checker did not start";
    } else if (result.ending && result.ending->has_stopped_others) {
      report.doubt = fmt::format(
          "a process that the program started was still running {} s after its end, and was "
          "stopped",
          sdk::grace_seconds);
    }
    if (result.outcome != Outcome::ran || report.doubt.empty()) return;
    result.outcome = Outcome::tool_error;
    result.problem = "findings may be missing, since " + report.doubt;
  }

  void export_checks(check::Options options) const {
    // A kernel stops itself a little before the program would be killed, and so can say where it
    // is.
    if (const double limit = request_.limits.seconds; limit > 0)
      options.deadline_seconds = limit - std::min(limit / 4, 0.5);
    options.export_to_environment();
  }

  /// How a child process tells why it failed.
  int leave_problem(Outcome outcome, std::string_view problem) const {
    std::ofstream(problem_.path()) << problem;
    return static_cast<int>(outcome);
  }
  RunResult left_problem(Outcome outcome) const {
    return {outcome, read_file(problem_.path(), gib)};
  }

  int become_program() const {
    // A program may start itself again by this name.
    std::vector<std::string> arguments{program_};
    if (request_.keeps_stdout_clear) dup2(STDERR_FILENO, STDOUT_FILENO);
    if (opencl_) arguments = opencl_->enter(program_);
    arguments.insert(arguments.end(), request_.program_arguments.begin(),
                     request_.program_arguments.end());
    if (request_.checks) export_checks(*request_.checks);
    execv(arguments.front().c_str(), c_strings(arguments).data());
    return leave_problem(
        Outcome::tool_error,
        fmt::format(
            "cannot start the program: {}\nTMPDIR has to be a folder from which programs may run.",
            std::strerror(errno)));
  }

  std::string describe_progress() const {
    RunResult so_far{};
    read_journal(so_far);
    std::string doing = request_.checks ? "checking" : "running";
    if (so_far.launches.size() != so_far.launch_count || so_far.launches.empty()) return doing;
    return fmt::format("{}, at launch {}, of {:?}", doing, format_count(so_far.launch_count),
                       so_far.launches.back().kernel);
  }

  /// Returns ", at file:line" if the program recorded its stack and a line of the user's is on it.
  std::string locate_crash(int signal) const {
    const Journal::Crash crash = journal_->crash;
    if (crash.signal != signal) return {};
    check::DebugInfo debug_info(program_, 0);
    for (const std::uint64_t address : crash.stack) {
      if (const std::optional<check::Place> place = debug_info.place_at(address))
        return ", at " + name_of(*place);
    }
    return {};
  }

  void read_journal(RunResult& result) const {
    result.called_before_init = text_of(journal_->called_before_init);
    result.launch_count = journal_->launch_count;
    for (const Journal::Launch& launch : journal_->launches) {
      if (result.launches.size() == result.launch_count) break;
      result.launches.push_back({text_of(launch.kernel), launch.grid, launch.block,
                                 launch.shared_bytes, text_of(launch.status), launch.seconds});
    }
  }

  const RunRequest& request_;
  compiler::BuildRequest build_request_;
  // Declared before scratch_, so that signals stay blocked until the folder has been removed.
  const Supervisor supervisor_;
  const TemporaryFolder scratch_;
  const fs::path program_ = scratch_.path() / program_name(build_request_);
  const sdk::OwnJournal journal_{request_.checks ? Journal::Reader::ferry_check
                                                 : Journal::Reader::ferry_run};
  const MemoryFile problem_{"ferry-problem"};
  std::optional<OpenclCheck> opencl_;
};

}  // namespace

RunResult run_program(const RunRequest& request) {
  try {
    const Run run(request);
    if (std::optional<RunResult> failure = run.build()) return std::move(*failure);
    return run.execute();
  } catch (const Error& error) {
    return {outcome_of(error), error.what()};
  }
}

}  // namespace ferry::cli
