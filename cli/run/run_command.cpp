#include "cli/run/run_command.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/common/color.hpp"
#include "cli/common/gpu_option.hpp"
#include "core/mpi.hpp"
#include "core/unicode.hpp"
#include "report/json.hpp"

namespace ferry::cli {
namespace {

const char* name_of(RunResult::Outcome outcome) {
  constexpr std::array names{"ran",   "compile-error", "unsupported",
                             "crash", "timeout",       "tool-error"};
  return names[static_cast<std::size_t>(outcome)];
}

Json to_json(const RunResult::Launch& launch) {
  return {{"kernel", launch.kernel},
          {"grid", launch.grid},
          {"block", launch.block},
          {"shared_bytes", launch.shared_bytes},
          {"status", launch.status.empty() ? "unfinished" : launch.status},
          {"seconds", launch.seconds}};
}

Json to_json(const RunResult& result) {
  Json report{{"outcome", name_of(result.outcome)}, {"program_exit", nullptr}};
  if (!result.problem.empty()) report["error"] = result.problem;
  if (const std::optional<Ending>& ending = result.ending) {
    switch (ending->cause) {
      case Ending::Cause::exit: report["program_exit"] = ending->code; break;
      case Ending::Cause::signal: report["signal"] = ending->code; break;
      case Ending::Cause::time_limit: report["limit"] = "time"; break;
      case Ending::Cause::memory_limit: report["limit"] = "memory"; break;
    }
    report["seconds"] = ending->seconds;
    report["peak_memory_bytes"] = ending->peak_memory_bytes;
  }
  if (!result.called_before_init.empty()) report["called_before_init"] = result.called_before_init;
  report["launch_count"] = result.launch_count;
  report["launches"] = Json::array();
  for (const RunResult::Launch& launch : result.launches)
    report["launches"].push_back(to_json(launch));
  return report;
}

std::string describe(const RunResult& result, bool is_checked) {
  const std::string problem = printable(fmt::format("ferry: {}\n", result.problem));
  const bool has_exited = result.ending && result.ending->cause == Ending::Cause::exit;
  const bool has_findings = !result.report.findings.empty() || !result.report.traffic.empty();
  if (!is_checked || (!has_findings && !result.problem.empty()))
    return result.problem.empty() ? "" : problem;
  const bool status_is_programs = has_exited && result.ending->code != 0 &&
                                  result.problem.empty() &&
                                  result.report.count(check::Severity::error) == 0;
  const std::string remark =
      status_is_programs
          ? fmt::format("but the program itself exited with status {}", result.ending->code)
          : "";
  // A tool error is not printed twice: the summary already gives it as its doubt. A newline goes
  // before the findings, since the program may not have ended its last line.
  const bool is_news = !result.problem.empty() && result.outcome != RunResult::Outcome::tool_error;
  return (is_news ? problem : "") + (has_findings ? "\n" : "") +
         colored_for(stderr, to_string(result.report, remark));
}

Json blank_report() { return to_json(RunResult{.outcome = RunResult::Outcome::tool_error}); }

}  // namespace

RunCommand::RunCommand(std::string name, std::string job, std::string example)
    : Command({std::move(name), std::move(job), std::move(example), Takes::program, blank_report}) {
}

Options RunCommand::options() {
  using enum Option::Constraint;
  return {
      json_option(),
      {"--timeout", &limits_.seconds, "SECONDS", "Stop the program after this long", above_zero},
      {"--memory-limit", &limits_.memory_bytes, "SIZE",
       "Stop it past this much, such as 512M or 2G", memory_size},
      gpu_option(gpu_)};
}

int RunCommand::run(const Output& output) {
  choose_gpu(gpu_);
  const RunRequest request{.build_arguments = nvcc_words,
                           .program_arguments = program_words,
                           .limits = limits_,
                           .keeps_stdout_clear = output.takes_stdout(),
                           .checks = checks()};
  const RunResult result = run_program(request);
  std::fputs(with_rank(describe(result, request.checks.has_value())).c_str(), stderr);
  conclude(result);
  if (output.has_report()) {
    Json report = to_json(result);
    if (request.checks) report.update(to_json(result.report));
    if (request.checks && result.outcome != RunResult::Outcome::ran) report["complete"] = false;
    output.report(report);
  }
  if (result.report.count(check::Severity::error) != 0)
    return static_cast<int>(Status::wrong_result);
  if (result.report.ran_out_of_time || result.outcome == RunResult::Outcome::unsupported ||
      result.outcome == RunResult::Outcome::tool_error)
    return static_cast<int>(Status::not_done);

  constexpr int first_signal_status = 128;  // A shell reports signal N as 128 + N.
  if (result.ending && result.ending->cause == Ending::Cause::exit) return result.ending->code;
  if (result.ending && result.ending->cause == Ending::Cause::signal)
    return first_signal_status + result.ending->code;
  return static_cast<int>(Status::not_done);
}

std::unique_ptr<Command> make_run_command() {
  return std::make_unique<RunCommand>("run",
                                      "Build and run a CUDA, OpenCL or CNRT program with no GPU",
                                      "ferry run reduce.cu -DN=1024 --timeout 10 -- input.txt");
}

}  // namespace ferry::cli
