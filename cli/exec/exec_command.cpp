#include "cli/exec/exec_command.hpp"

#include <unistd.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "check/options.hpp"
#include "cli/common/gpu_option.hpp"
#include "cli/common/sarif_option.hpp"
#include "cli/common/supervisor.hpp"
#include "compiler/cuda_compiler.hpp"
#include "compiler/driver/toolkit.hpp"
#include "core/fail.hpp"
#include "core/installation.hpp"
#include "core/spawn.hpp"
#include "core/text.hpp"
#include "core/unicode.hpp"
#include "report/json.hpp"
#include "report/sarif.hpp"
#include "sdk/journal/findings_log.hpp"

namespace ferry::cli {
namespace {

void put_first(const char* variable, const std::string& value, char separator) {
  const std::string others = environment(variable);
  setenv(variable, (others.empty() ? value : value + separator + others).c_str(), 1);
}

/// Some scripts split LDFLAGS at spaces and nothing more, so a plain path gets no quotes.
std::string for_shell(const std::string& path) {
  std::string escaped;
  for (const char c : path) {
    if (contains(" \t\"'\\`$&|;<>()*?[]#~{}!", {&c, 1})) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

void become_the_toolkit(compiler::Build build) {
  const std::filesystem::path root = compiler::toolkit_folder(build);
  for (const char* const name :
       {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDA_BIN_PATH", "CUDAToolkit_ROOT"})
    setenv(name, root.c_str(), 1);
  for (const char* const name : {"CUDACXX", "NVCC"}) setenv(name, (root / "bin/nvcc").c_str(), 1);
  put_first("PATH", root / "bin", ':');
  // For a Makefile that gives g++ the folders of a toolkit which is not there.
  put_first("CPATH", root / "include", ':');
  // CMake leaves out of its commands any folder that these variables name. So they name one that
  // CMake does not need, or its build would fail outside this environment.
  const std::filesystem::path libraries = root / "search";
  put_first("LIBRARY_PATH", libraries, ':');
  put_first("LD_RUN_PATH", sim_folder(), ':');
  put_first("LDFLAGS",
            fmt::format("-L{} -Wl,-rpath,{}", for_shell(libraries), for_shell(sim_folder())), ' ');
}

/// If all programs wrote to one path, a clean test's report would replace a faulty one's.
void require_own_reports() {
  for (const char* const name : {check::report_variable, check::sarif_variable}) {
    if (const std::string path = environment(name); !path.empty() && !contains(path, "%p")) {
      refuse(fmt::format("{} has no %p, so each program would replace the last one's report", name),
             "For one report on them all, give ferry exec --json or --sarif instead.");
    }
  }
}

class ExecCommand final : public Command {
 public:
  ExecCommand()
      : Command({"exec", "Run a command, such as cmake or make, with Ferry as the CUDA toolkit",
                 "ferry exec --check -- cmake -B build", Takes::command}) {}

  Options options() override {
    return {{"--check", &checks_, "", "Build checked programs, which report their faults and fail"},
            gpu_option(gpu_),
            json_option(),
            sarif_option(sarif_path_)};
  }

  Words files() const override { return {sarif_path_}; }

  int run(const Output& output) override {
    if (program_words.empty())
      refuse("no command was named", "Put it after --, as in ferry exec -- make.");
    if (const std::string reason = compiler::CudaCompiler::absence(); !reason.empty())
      fail(Error::Kind::unavailable, reason);
    if (!checks_ && wants_report(output)) refuse("--json and --sarif need --check");
    if (output.takes_stdout())
      refuse("standard output is the command's", "Give --json the path of a file.");
    if (checks_) require_own_reports();
    if (!sarif_path_.empty()) {
      require_place_for_sarif(sarif_path_);
      write_file(sarif_path_, check::to_sarif({.doubt = "the command has not come to its end"}));
    }
    choose_gpu(gpu_);
    become_the_toolkit(checks_ ? compiler::Build::checked : compiler::Build::plain);
    return checks_ ? watch_command(output) : become_command();
  }

 private:
  bool wants_report(const Output& output) const {
    return output.has_report() || !sarif_path_.empty();
  }

  /// Writes the findings of all the programs that ran, and returns whether there is a verdict.
  bool write_reports(const sdk::OwnJournal& journal, const Output& output) const {
    check::Report report;
    journal.collect_into(report);
    if (journal->checked_processes == 0) report.doubt = "no checked program ran";
    output.report(to_json(report));
    if (!sarif_path_.empty()) write_file(sarif_path_, to_sarif(report));
    if (!report.doubt.empty())
      fmt::print(stderr, "ferry: findings may be missing, since {}\n", printable(report.doubt));
    return report.doubt.empty();
  }

  /// Replaces this process with the command. On failure, it returns 126 or 127 as a shell would.
  int become_command() const {
    execvp(program_words.front().c_str(), c_strings(program_words).data());
    const int error = errno;
    fmt::print(stderr, "ferry: cannot start {}: {}\n", printable(program_words.front()),
               std::strerror(error));
    return error == ENOENT ? 127 : 126;
  }

  /// Runs the command and waits. Each checked program reports for itself, so this only merges
  /// their findings, and makes sure that no error goes untold and no unchecked program passes for a
  /// checked one.
  int watch_command(const Output& output) const {
    const sdk::OwnJournal journal(sdk::Journal::Reader::ferry_exec);
    const Ending ending =
        Supervisor().run({.grace_seconds = sdk::grace_seconds}, [&] { return become_command(); });
    if (ending.cause == Ending::Cause::signal) end_by(ending.code);
    const bool has_verdict = !wants_report(output) || write_reports(journal, output);
    if (journal->untold_errors != 0) {
      fmt::print(
          stderr,
          "ferry: a checked program found errors, and ended before it could print its report. Give "
          "ferry exec --json to get the report as a file.\n");
      return ending.code != 0 ? ending.code : static_cast<int>(Status::wrong_result);
    }
    if (journal->has_unchecked_launch) {
      fmt::print(
          stderr,
          "ferry: kernels ran that were built without checks. Configure a new build folder under "
          "ferry exec --check, or run make clean first.\n");
    }
    const bool is_whole = has_verdict && !journal->has_unchecked_launch;
    return ending.code != 0 || is_whole ? ending.code : static_cast<int>(Status::not_done);
  }

  bool checks_ = false;
  std::string gpu_;
  std::string sarif_path_;
};

}  // namespace

std::unique_ptr<Command> make_exec_command() { return std::make_unique<ExecCommand>(); }

}  // namespace ferry::cli
