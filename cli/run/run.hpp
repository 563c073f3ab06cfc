#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "check/options.hpp"
#include "cli/common/supervisor.hpp"

namespace ferry::cli {

struct RunRequest {
  std::vector<std::string> build_arguments;  ///< Files and nvcc's flags.
  std::vector<std::string> program_arguments;
  Limits limits;
  bool keeps_stdout_clear = false;  ///< The program's output then goes to standard error.
  std::optional<check::Options> checks{};
};

struct RunResult {
  enum class Outcome { ran, compile_error, unsupported, crash, timeout, tool_error };

  struct Launch {
    std::string kernel;
    std::array<unsigned, 3> grid;
    std::array<unsigned, 3> block;
    std::uint64_t shared_bytes;
    std::string status;  ///< Empty if the program ended first.
    double seconds;
  };

  Outcome outcome = Outcome::ran;
  std::string problem{};             ///< Empty if it ran.
  std::optional<Ending> ending{};    ///< How the program ended, or else an interrupted build.
  std::string called_before_init{};  ///< The first CNRT 4 function called without cnrtInit.
  std::uint64_t launch_count = 0;
  std::vector<Launch> launches{};  ///< The first 10,000.
  check::Report report{};          ///< Filled in only for a checked run.
};

/// Builds a program for the CPU and runs it, with this process's standard streams.
RunResult run_program(const RunRequest& request);

}  // namespace ferry::cli
