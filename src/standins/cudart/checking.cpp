// Starts the checker in a checked build, and hands in its report.
#include "standins/cudart/checking.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "sim/checker/report_json.hpp"
#include "standins/cudart/allocations.hpp"
#include "standins/journal.hpp"

namespace ferry::cudart {
namespace {

constexpr int status_of_finding = 1;
constexpr int status_of_tool_error = 2;

/// Never destroyed: a program's own destructors are checked too.
struct Checking {
  std::shared_ptr<check::Checker> checker;
  std::filesystem::path report_path;
  pid_t process = getpid();
  /// That command then prints the findings, and chooses the exit status.
  bool is_under_ferry = !environment(standins::Journal::checking_variable).empty();
  std::atomic<bool> has_reported = false;
};

Checking* checking = nullptr;

std::filesystem::path report_path() {
  std::string path = environment(check::report_variable);
  if (path.empty()) return {};
  if (const std::size_t at = path.find("%p"); at != std::string::npos)
    path.replace(at, 2, std::to_string(getpid()));
  check_output(path);
  return std::filesystem::absolute(path);
}

bool write_report(const check::Report& report, const char* outcome,
                  std::optional<int> status = {}) {
  if (checking->report_path.empty() || getpid() != checking->process) return true;
  nlohmann::ordered_json json{{"schema", 1}, {"outcome", outcome}, {"program_exit", nullptr}};
  if (status) json["program_exit"] = *status;
  json.update(to_json(report));
  try {
    write_file(checking->report_path,
               json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace), "\n");
    return true;
  } catch (const Error& error) {
    std::fprintf(stderr, "ferry: %s\n", error.what());
    return false;
  }
}

/// With no `status`, the program has crashed. Returns the status that it should have instead.
std::optional<int> hand_in(std::optional<int> status) {
  if (!checking || getpid() != checking->process || checking->has_reported.exchange(true))
    return {};
  const check::Report report = checking->checker->conclude(status.has_value());
  const bool is_written = write_report(report,
                                       !status                  ? "crash"
                                       : report.ran_out_of_time ? "timeout"
                                                                : "ran",
                                       status);
  if (checking->is_under_ferry) return {};
  if (status) std::fflush(stdout);
  if (!report.findings.empty() || !report.traffic.empty())
    dprintf(STDERR_FILENO, "%s", to_string(report).c_str());
  if (report.count(check::Severity::error) != 0) return status_of_finding;
  return is_written ? std::nullopt : std::optional(status_of_tool_error);
}

void at_exit(int status, void*) {
  const std::optional<int> instead = hand_in(status & 0xFF);
  if (!instead) return;
  std::fflush(nullptr);
  _exit(*instead);
}

void start() {
  // So that whatever ends the program, what has been found by then is on record.
  const auto on_news = [](const check::Report& report) { write_report(report, "unfinished"); };
  checking = new Checking{nullptr, report_path()};
  on_news({});
  checking->checker = std::make_shared<check::Checker>(check::Options::from_environment(),
                                                       check::Context::Subject::program, on_news);
  on_exit(at_exit, nullptr);
  allocations();  // Which catches the signals.
}

}  // namespace

check::Checker* checker() { return checking ? checking->checker.get() : nullptr; }

void report_before_crash() {
  if (!checking) return;
  alarm(5);  // The crash may have left a lock taken.
  hand_in({});
}

}  // namespace ferry::cudart

extern "C" {

[[gnu::visibility("default")]] ferry_sim::Monitor* ferry_start_checking() {
  try {
    if (!ferry::cudart::checking) ferry::cudart::start();
  } catch (const ferry::Error& error) {
    std::fprintf(stderr, "ferry: %s\n", error.what());
    _exit(ferry::cudart::status_of_tool_error);
  }
  return ferry::cudart::checker();
}

[[gnu::visibility("default")]] ferry::check::MemoryChecker* ferry_memory_checker() {
  return ferry::cudart::checker();
}
}
