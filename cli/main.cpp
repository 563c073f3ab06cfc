#include <CLI/CLI.hpp>

#include "commands.hpp"

namespace ferry::cli {
namespace {

struct Arguments {
  std::string device;
  std::string json;
  std::optional<std::uint64_t> seed;
  std::vector<std::string> ops;
  tools::BenchOptions bench;
};

/// Adds a command with the options that all have.
CLI::App* add_command(CLI::App& app, Arguments& arguments, const std::string& name,
                      const std::string& job, const std::string& example) {
  CLI::App* command = app.add_subcommand(name, job)->footer("Example: " + example);
  command->add_option("--device", arguments.device, "cpu, cuda:0, opencl:0, gpu, auto")
      ->type_name("ID");
  command->add_option("--json", arguments.json, "Write the report here; - is standard output")
      ->type_name("PATH");
  return command;
}

Status run(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Takes data to an accelerator, runs a kernel, and brings the result back.", "ferry");
  app.set_version_flag("--version", "ferry " FERRY_VERSION);
  app.require_subcommand(0, 1);

  const CLI::App* const devices_command =
      add_command(app, arguments, "devices", "List what is here, and why a backend is not",
                  "ferry devices --json -");
  CLI::App* const selftest_command =
      add_command(app, arguments, "selftest", "Check the round trips on each device",
                  "ferry selftest --device gpu");
  selftest_command->add_option("--seed", arguments.seed, "Repeat a run's data");
  CLI::App* const bench_command =
      add_command(app, arguments, "bench", "Measure verified speed as a share of the limit",
                  "ferry bench add transpose");
  bench_command->add_option("ops", arguments.ops,
                            "Any of copy, add, transpose, launch; the default is all");
  bench_command->add_option("--samples", arguments.bench.samples, "Timings to take of each case")
      ->check(CLI::Range(1, 10000))
      ->capture_default_str();

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Status::ok : Status::not_done;
  }

  const Output output(arguments.json);
  try {
    if (*devices_command) return devices(arguments.device, output);
    if (*selftest_command) return selftest(arguments.device, arguments.seed, output);
    if (*bench_command) return bench(arguments.device, arguments.ops, arguments.bench, output);
    std::cerr << app.help();
  } catch (const std::exception& error) {
    output.failure(error);
  }
  return Status::not_done;
}

}  // namespace
}  // namespace ferry::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in the options above could throw.
int main(int argc, char** argv) { return static_cast<int>(ferry::cli::run(argc, argv)); }
