#include "arguments.hpp"
#include "completion.hpp"
#include "tools/cc.hpp"

namespace ferry::cli {
namespace {

/// The flags add to what the environment asks for.
check::Options options_of(const CheckArguments& arguments) {
  check::Options options = check::Options::from_environment();
  for (const std::string& list : arguments.suppressed)
    options.suppressed.merge(check::parse_kinds(list));
  options.obeys_comments &= !arguments.ignores_comments;
  options.gives_advice |= arguments.gives_advice;
  options.block_seconds = arguments.block_seconds.value_or(options.block_seconds);
  return options;
}

/// For work that may start compilers: an interrupt leaves none running, and none of their files.
int tidily(const std::function<Status()>& work, const Output& output) {
  const tools::Ending ending = tools::run_tidily({}, [&]() -> int {
    // With the exit handlers of drivers and profilers.
    std::exit(static_cast<int>(output.attempt(work)));
  });
  if (ending.cause == tools::Ending::Cause::signal) tools::end_by(ending.code);
  return ending.code;
}

/// nvcc's arguments are not CLI11's kind, so `ferry cc` has only its help from there.
int cc(const Words& arguments, const Output& output) {
  if (arguments == Words{"--version"} || arguments == Words{"-V"}) {
    // Build scripts read the release from this line.
    std::cout
        << "ferry " FERRY_VERSION
           ", standing in for nvcc on the CPU\nCuda compilation tools, release 13.0, V13.0.0\n";
    return static_cast<int>(Status::ok);
  }
  const tools::BuildRequest request = tools::parse_nvcc_flags(arguments);
  const auto build = [&] {
    tools::cc(request);
    return Status::ok;
  };
  const int status = tidily(build, output);
  if (status == 0) tools::start_if_asked(request);
  return status;
}

/// For the commands whose exit status is Ferry's own.
Status perform(const std::string& name, Arguments& arguments, const Output& output) {
  const std::string& device = arguments.device;
  if (name == "devices") return devices(device, output);
  if (name == "selftest") return selftest(device, arguments.seed, output);
  if (name == "bench") return bench(device, arguments.ops, arguments.bench, output);
  if (name == "permute") return permute(device, arguments.permute, output);
  if (name == "compare") return compare(arguments.compare, arguments.comparison, output);
  arguments.launch.kernel.device = device;
  return launch(arguments.launch, arguments.comparison, arguments.limits, output);
}

/// Or the report of an earlier run would pass for this one's. Any other word may name an input.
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

Words possible_files(const Arguments& arguments, const Words& build_arguments, const Words& rest) {
  Words files{arguments.permute.in, arguments.permute.out, arguments.compare.got,
              arguments.compare.want, arguments.comparison.picture};
  for (const Words& more : {arguments.launch.files(), build_arguments, rest})
    files.insert(files.end(), more.begin(), more.end());
  return files;
}

int dispatch(Words words) {
  Arguments arguments;
  CLI::App app("Takes data to an accelerator, runs a kernel, and brings the result back.", "ferry");
  declare_commands(app, arguments);

  // What CLI11 must not see: a program's own arguments, and nvcc's.
  std::string name = words.empty() ? "" : words.front();
  const bool wants_help = words.size() == 2 && (words[1] == "--help" || words[1] == "-h");
  const bool runs_program = name == "run" || name == "check";
  const Output::Blank blank = runs_program ? blank_run_report : nullptr;
  const auto own_end = name == "cc" && !wants_help ? words.begin() + 1
                       : runs_program              ? std::ranges::find(words, "--")
                                                   : words.end();
  const Words rest(own_end + (runs_program && own_end != words.end() ? 1 : 0), words.end());
  try {
    app.parse(Words(std::make_reverse_iterator(own_end), words.rend()));
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) == 0) return static_cast<int>(Status::ok);
    report_wrong_usage(words, blank, error.what());
    return static_cast<int>(Status::not_done);
  }

  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return static_cast<int>(Status::not_done);
  }
  const CLI::App& command = *app.get_subcommands().front();
  name = command.get_name();
  const Words build_arguments = command.remaining();

  // Until the report's path is known to be safe, no failure is written there.
  Output output;
  try {
    const Output asked(arguments.json, blank);
    asked.check_report(possible_files(arguments, build_arguments, rest));
    output = asked;
    output.void_old_report();
    if (name == "cc") return cc(rest, output);
    if (name == "run") return run({build_arguments, rest, arguments.limits}, output);
    if (name == "check")
      return run({.build_arguments = build_arguments,
                  .program_arguments = rest,
                  .limits = arguments.limits,
                  .checks = options_of(arguments.check)},
                 output);
    if (name == "selftest" || name == "bench" || name == "permute")
      return tidily([&] { return perform(name, arguments, output); }, output);
    if (name != "completion") return static_cast<int>(perform(name, arguments, output));
    output.line("", completion_script(app, arguments.shell));
    return static_cast<int>(Status::ok);
  } catch (const std::exception& error) {
    output.failure(error);
    return static_cast<int>(Status::not_done);
  }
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
