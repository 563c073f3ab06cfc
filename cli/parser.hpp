#pragma once

#include <CLI/CLI.hpp>
#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"

namespace ferry::cli {

using Words = std::vector<std::string>;

struct CheckArguments {
  Words suppressed;
  bool ignores_comments = false;
  bool gives_advice = false;
  std::optional<double> block_seconds;
};

/// What the command line says, for whichever command it names.
struct Arguments {
  std::string device;
  std::string json;
  std::string shell;
  std::optional<std::uint64_t> seed;
  Words ops;
  tools::BenchOptions bench;
  tools::Limits limits;
  CheckArguments check;
  PermuteRequest permute;
  CompareRequest compare;
  ComparisonOptions comparison;
  tools::LaunchRequest launch;
};

/// Gives `app` every command and option. Parsing then fills in `arguments`.
void declare_commands(CLI::App& app, Arguments& arguments);

}  // namespace ferry::cli
