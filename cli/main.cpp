#include <algorithm>
#include <csignal>

#include "cli/bench/bench_command.hpp"
#include "cli/cc/cc_command.hpp"
#include "cli/check/check_command.hpp"
#include "cli/compare/compare_command.hpp"
#include "cli/completion/completion_command.hpp"
#include "cli/devices/devices_command.hpp"
#include "cli/embed/embed_command.hpp"
#include "cli/exec/exec_command.hpp"
#include "cli/launch/launch_command.hpp"
#include "cli/parser.hpp"
#include "cli/permute/permute_command.hpp"
#include "cli/run/run_command.hpp"
#include "cli/selftest/selftest_command.hpp"
#include "core/mpi.hpp"

namespace ferry::cli {
namespace {

/// Writes the --json report even though the command line is wrong, so that an earlier run's report
/// is not taken for this one's. It spares any file that another word names, which may be an input.
void report_wrong_usage(const Words& words, Output::Blank blank, const char* message) {
  Words parts;
  for (const std::string& word : words) {
    const std::size_t sign = word.find('=');
    parts.push_back(word.substr(0, sign));
    if (sign != std::string::npos) parts.push_back(word.substr(sign + 1));
  }
  const auto own_end = std::ranges::find(parts, "--");
  const auto option = std::find(parts.begin(), own_end, "--json");
  if (own_end - option < 2 || option[1].starts_with("--")) return;
  const Output output(option[1], blank);
  parts.erase(option + 1);
  output.report_failure(message, parts);
}

int run_command(Command& command) {
  // Until the report's path is known to be safe, no failure is written there.
  Output output;
  try {
    Words files = command.files();
    for (const Words& more : {command.nvcc_words, command.program_words})
      files.insert(files.end(), more.begin(), more.end());
    const Output asked(path_for_rank(command.json_path), command.description.blank_report);
    asked.check_report(files);
    output = asked;
    output.void_old_report();
    return command.run(output);
  } catch (const std::exception& error) {
    output.failure(error);
    return static_cast<int>(Status::not_done);
  }
}

int dispatch(const Words& words) {
  // In the order of the help.
  Commands commands;
  for (const auto make :
       {make_devices_command, make_selftest_command, make_bench_command, make_run_command,
        make_check_command, make_cc_command, make_exec_command, make_launch_command,
        make_compare_command, make_permute_command, make_embed_command})
    commands.push_back(make());
  commands.push_back(make_completion_command(commands));

  const Parsed parsed = parse(commands, words);
  if (parsed.command) return run_command(*parsed.command);
  if (!parsed.error.empty()) {
    const Command* const meant = find_command(commands, words);
    report_wrong_usage(words, meant ? meant->description.blank_report : nullptr,
                       parsed.error.c_str());
  }
  return static_cast<int>(parsed.status);
}

}  // namespace
}  // namespace ferry::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in the options could throw.
int main(int argc, char** argv) {
  // Neither a closed pipe nor a limit on the size of files may end the command before it has had
  // its say. Unlike SIG_IGN, a handler is not passed on to the programs that it starts.
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    if (std::signal(signal, [](int) {}) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  return ferry::cli::dispatch({argv + 1, argv + argc});
}
