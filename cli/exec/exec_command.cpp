#include "cli/exec/exec_command.hpp"

#include <unistd.h>

#include <cstring>

#include "cli/common/gpu_option.hpp"
#include "cli/common/supervisor.hpp"
#include "compiler/cuda_compiler.hpp"
#include "compiler/driver/toolkit.hpp"
#include "core/fail.hpp"
#include "core/installation.hpp"
#include "core/spawn.hpp"
#include "core/text.hpp"
#include "core/unicode.hpp"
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

class ExecCommand final : public Command {
 public:
  ExecCommand()
      : Command({"exec", "Run a command, such as cmake or make, with Ferry as the CUDA toolkit",
                 "ferry exec --check -- cmake -B build", Takes::command}) {}

  Options options() override {
    return {{"--check", &checks_, "", "Build checked programs, which report their faults and fail"},
            gpu_option(gpu_)};
  }

  int run(const Output&) override {
    if (program_words.empty())
      refuse("no command was named", "Put it after --, as in ferry exec -- make.");
    if (const std::string reason = compiler::CudaCompiler::absence(); !reason.empty())
      fail(Error::Kind::unavailable, reason);
    choose_gpu(gpu_);
    become_the_toolkit(checks_ ? compiler::Build::checked : compiler::Build::plain);
    return checks_ ? watch_command() : become_command();
  }

 private:
  /// Replaces this process with the command. On failure, it returns 126 or 127 as a shell would.
  int become_command() const {
    execvp(program_words.front().c_str(), c_strings(program_words).data());
    const int error = errno;
    fmt::print(stderr, "ferry: cannot start {}: {}\n", printable(program_words.front()),
               std::strerror(error));
    return error == ENOENT ? 127 : 126;
  }

  /// Runs the command and waits. Each checked program reports for itself, so this only makes sure
  /// that no error goes untold and no unchecked program passes for a checked one.
  int watch_command() const {
    const sdk::OwnJournal journal(sdk::Journal::Reader::ferry_exec);
    const Ending ending =
        Supervisor().run({.grace_seconds = sdk::grace_seconds}, [&] { return become_command(); });
    if (ending.cause == Ending::Cause::signal) end_by(ending.code);
    if (journal->untold_errors != 0) {
      fmt::print(
          stderr,
          "ferry: a checked program found errors, and ended before it could print its report. Set "
          "FERRY_REPORT to get the report as a file.\n");
      return ending.code != 0 ? ending.code : static_cast<int>(Status::wrong_result);
    }
    if (!journal->has_unchecked_launch) return ending.code;
    fmt::print(
        stderr,
        "ferry: kernels ran that were built without checks. Configure a new build folder under "
        "ferry exec --check, or run make clean first.\n");
    return ending.code != 0 ? ending.code : static_cast<int>(Status::not_done);
  }

  bool checks_ = false;
  std::string gpu_;
};

}  // namespace

std::unique_ptr<Command> make_exec_command() { return std::make_unique<ExecCommand>(); }

}  // namespace ferry::cli
