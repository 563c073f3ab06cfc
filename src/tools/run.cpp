#include "tools/run.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <memory>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "core/thread_pool.hpp"
#include "sim/checker/image.hpp"
#include "sim/checker/report_json.hpp"
#include "standins/journal.hpp"
#include "tools/opencl_check.hpp"
#include "tools/program_build.hpp"

namespace ferry::tools {
namespace fs = std::filesystem;
namespace {

using Cause = Ending::Cause;
using Outcome = RunResult::Outcome;
using standins::Journal;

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

/// A source can keep a compiler busy too, but a limit that suits the program would stop any build.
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
      : request_(request), build_request_(parse_nvcc_flags(request.build_arguments)) {
    if (build_request_.goal != BuildRequest::Goal::link)
      refuse("this command builds a whole program", "For single steps, use ferry cc.");
    if (request.checks) prepare_checks();
    thread_count();  // A bad FERRY_THREADS is better refused now than at the first launch.
  }

  /// Nothing if it succeeded.
  std::optional<RunResult> build() const {
    const Limits limits = build_limits(request_.limits);
    const auto work = [&] {
      setenv("TMPDIR", scratch_.path().c_str(), 1);  // So that nothing is left, however this ends.
      try {
        write_program(program_, ProgramBuild(build_request_).link());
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
    const std::uint64_t memory_limit = request_.limits.memory_bytes;
    static_assert(offsetof(Journal, device_memory_limit) == 0);
    write_file(journal_, {reinterpret_cast<const char*>(&memory_limit), sizeof memory_limit});
    fs::resize_file(journal_, sizeof(Journal));

    const Ending ending = supervisor_.run(
        request_.limits, [&] { return become_program(); }, [&] { return describe_progress(); });
    if (fs::exists(problem_)) return left_problem(Outcome::tool_error);
    RunResult result{.ending = ending};
    if (ending.cause != Cause::exit) {
      result.outcome = ending.cause == Cause::time_limit ? Outcome::timeout : Outcome::crash;
      result.problem = describe(ending, request_.limits, "the program");
    }
    if (ending.cause == Cause::signal) result.problem += locate_crash(ending.code);
    read_journal(result);
    if (request_.checks) read_report(result, *request_.checks);
    return result;
  }

 private:
  void prepare_checks() {
    build_request_.build = source::Build::checked;
    const ProgramBuild build(build_request_);
    if (build.links_opencl()) opencl_.emplace(build, program_, scratch_.path() / "oclgrind");
  }

  void read_report(RunResult& result, const check::Options& options) const {
    if (!fs::exists(report_)) {
      result = {Outcome::tool_error, "the checker did not start"};
      return;
    }
    result.report = check::parse_report(read_file(report_, gib));
    if (opencl_) opencl_->add_findings(result.report, options);
    if (!result.report.ran_out_of_time) return;
    result.outcome = Outcome::timeout;
    result.problem = "a kernel was stopped at its time limit";
  }

  void export_checks(check::Options options) const {
    // A kernel stops itself a little before the program would be killed, and so can say where it
    // is.
    if (const double limit = request_.limits.seconds; limit > 0)
      options.deadline_seconds = limit - std::min(limit / 4, 0.5);
    options.export_to_environment();
    setenv(Journal::checking_variable, "1", 1);
    setenv(check::report_variable, report_.c_str(), 1);
  }

  /// How a child process tells why it failed.
  int leave_problem(Outcome outcome, std::string_view problem) const {
    std::ofstream(problem_) << problem;
    return static_cast<int>(outcome);
  }
  RunResult left_problem(Outcome outcome) const { return {outcome, read_file(problem_, gib)}; }

  int become_program() const {
    const auto file = std::ranges::find_if(
        build_request_.inputs, [](const auto& input) { return !input.text.starts_with('-'); });
    std::vector<std::string> arguments{fs::path(file->text).replace_extension()};
    if (opencl_) arguments = opencl_->command();
    const fs::path executable = opencl_ ? fs::path(arguments.front()) : program_;
    arguments.insert(arguments.end(), request_.program_arguments.begin(),
                     request_.program_arguments.end());
    setenv(Journal::variable, journal_.c_str(), 1);
    if (request_.checks) export_checks(*request_.checks);
    if (request_.keeps_stdout_clear) dup2(STDERR_FILENO, STDOUT_FILENO);
    execv(executable.c_str(), c_strings(arguments).data());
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

  /// Empty unless the program has left its stack, and a line of the user's is on it.
  std::string locate_crash(int signal) const {
    Journal::Crash crash{};
    std::ifstream(journal_, std::ios::binary)
        .seekg(offsetof(Journal, crash))
        .read(reinterpret_cast<char*>(&crash), sizeof crash);
    if (crash.signal != signal) return {};
    check::Image image(program_, 0);
    for (const std::uint64_t address : crash.stack) {
      if (const std::optional<check::Place> place = image.place_at(address))
        return ", at " + name_of(*place);
    }
    return {};
  }

  void read_journal(RunResult& result) const {
    std::ifstream file(journal_, std::ios::binary);
    const auto read = [&](auto& value) {
      return file.read(reinterpret_cast<char*>(&value), sizeof value).good();
    };
    file.seekg(offsetof(Journal, called_before_init));
    decltype(Journal::called_before_init) function{};
    read(function);
    result.called_before_init = text_of(function);
    read(result.launch_count);
    for (Journal::Launch launch{}; result.launches.size() < result.launch_count &&
                                   file.tellg() < std::streamoff{sizeof(Journal)} &&
                                   read(launch);) {
      result.launches.push_back({text_of(launch.kernel), launch.grid, launch.block,
                                 launch.shared_bytes, text_of(launch.status), launch.seconds});
    }
  }

  const RunRequest& request_;
  BuildRequest build_request_;
  const Supervisor supervisor_;  // Before the folder, so that no signal comes until that is gone.
  const TemporaryFolder scratch_;
  const fs::path program_ = scratch_.path() / "program";
  const fs::path journal_ = scratch_.path() / "journal";
  const fs::path problem_ = scratch_.path() / "problem";
  const fs::path report_ = scratch_.path() / "report";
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

}  // namespace ferry::tools
