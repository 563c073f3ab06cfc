#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "tools/cc.hpp"

namespace ferry::cli {
namespace {

using Words = std::vector<std::string>;

struct CheckArguments {
  Words suppressed;
  bool ignores_comments = false;
  bool gives_advice = false;
  std::optional<double> block_seconds;
};

struct Arguments {
  std::string device;
  std::string json;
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

CLI::App* add_command(CLI::App& app, const std::string& name, const std::string& job,
                      const std::string& example) {
  return app.add_subcommand(name, job)->footer("Example: " + example);
}

void add_json_option(CLI::App& command, Arguments& arguments) {
  command.add_option("--json", arguments.json, "Write the report here; - is standard output")
      ->type_name("PATH");
}

CLI::App* add_device_command(CLI::App& app, Arguments& arguments, const std::string& name,
                             const std::string& job, const std::string& example) {
  CLI::App* const command = add_command(app, name, job, example);
  command->add_option("--device", arguments.device, "cpu, sim, cuda:0, opencl:0, gpu, auto")
      ->type_name("ID");
  add_json_option(*command, arguments);
  return command;
}

/// No program fits in a megabyte, so a number below that can only mean MiB.
std::string with_size_unit(std::string text) {
  const bool is_bare = !text.empty() && text.size() < 7 && std::ranges::all_of(text, ::isdigit);
  return is_bare ? text + "MiB" : text;
}

CLI::App* add_program_command(CLI::App& app, Arguments& arguments, const std::string& name,
                              const std::string& job, const std::string& example) {
  CLI::App* const command =
      add_command(app, name, job + ": FILE... [nvcc flags] [-- ARGS]", example);
  command->allow_extras();
  add_json_option(*command, arguments);
  tools::Limits& limits = arguments.limits;
  command->add_option("--timeout", limits.seconds, "Stop the program after this long")
      ->check(CLI::PositiveNumber.description(""))
      ->type_name("SECONDS");
  command
      ->add_option("--memory-limit", limits.memory_bytes,
                   "Stop it past this much, such as 512M or 2G")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->transform(with_size_unit)
      ->check(CLI::PositiveNumber.description(""))
      ->type_name("SIZE");
  return command;
}

CLI::App* add_check_command(CLI::App& app, Arguments& arguments) {
  CLI::App* const command = add_program_command(
      app, arguments, "check", "The same, and say what is wrong with it, at its line",
      "ferry check reduce.cu --advice --suppress leak");
  CheckArguments& check = arguments.check;
  command->add_flag("--advice", check.gives_advice,
                    "Count each line's memory sectors and bank conflicts");
  command
      ->add_option("--suppress", check.suppressed,
                   "Leave out these kinds of finding, such as race,leak")
      ->allow_extra_args(false)
      ->type_name("KINDS");
  command->add_flag("--no-comments", check.ignores_comments,
                    "Let no \"ferry: ignore\" comment suppress a finding");
  command
      ->add_option("--kernel-timeout", check.block_seconds,
                   "Stop a kernel once one block has run this long; the default is 20")
      ->check(CLI::PositiveNumber.description(""))
      ->type_name("SECONDS");
  return command;
}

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

CLI::App* add_permute_command(CLI::App& app, Arguments& arguments) {
  CLI::App* const command =
      add_device_command(app, arguments, "permute", "Permute the axes of a .npy file",
                         "ferry permute nhwc.npy nchw.npy --axes 0,3,1,2");
  PermuteRequest& request = arguments.permute;
  command->add_option("in", request.in, "The array to read; - is standard input")
      ->required()
      ->type_name("PATH");
  command->add_option("out", request.out, "Where to write it; this may be the input, or -")
      ->required()
      ->type_name("PATH");
  command->add_option("--axes", request.axes, "As in numpy.transpose; the default reverses them")
      ->type_name("LIST");
  return command;
}

void add_comparison_options(CLI::App& command, ComparisonOptions& options) {
  command.add_flag("--exact", options.is_exact, "Allow floats no error");
  command.add_option("--ulp", options.ulps, "Allow this many steps between floats")->type_name("N");
  command.add_option("--rtol", options.relative, "Allow this share of the expected value")
      ->type_name("X");
  command.add_option("--atol", options.absolute, "Allow this much besides")->type_name("X");
  command.add_option("--picture", options.picture, "Draw got, expected and difference in a PNG")
      ->type_name("PATH");
}

CLI::App* add_compare_command(CLI::App& app, Arguments& arguments) {
  CLI::App* const command = add_command(app, "compare", "Say whether two arrays match, and why not",
                                        "ferry compare got.npy want.npy --picture difference.png");
  CompareRequest& request = arguments.compare;
  command->add_option("got", request.got, "The result, as a .npy file")
      ->required()
      ->type_name("PATH");
  command->add_option("want", request.want, "What it should be")->required()->type_name("PATH");
  add_comparison_options(*command, arguments.comparison);
  command->add_option("--shape", request.shape, "Take both as this shape, such as 64x48")
      ->type_name("SHAPE");
  command->add_option("--type", request.type, "The elements of a raw file, such as float32")
      ->type_name("TYPE");
  add_json_option(*command, arguments);
  return command;
}

CLI::App* add_launch_command(CLI::App& app, Arguments& arguments) {
  CLI::App* const command = add_device_command(
      app, arguments, "launch", "Run, verify and time one kernel, with no host code",
      "ferry launch add.cl a=a.npy b=random:1024 c=out:1024 n=1024 --expect c=want.npy");
  tools::LaunchRequest& request = arguments.launch;
  const auto add = [&](const std::string& name, auto& value, const std::string& type,
                       const std::string& job) {
    return command->add_option(name, value, job)->type_name(type)->allow_extra_args(false);
  };
  add("file", request.kernel.file, "PATH", "CUDA C++ or OpenCL C; it may be a whole program")
      ->required();
  command
      ->add_option("values", request.arguments,
                   "For each parameter: a number, a .npy or raw file, random:SHAPE, zeros:SHAPE, "
                   "iota:SHAPE, out:SHAPE, shared:COUNT or null")
      ->type_name("NAME=VALUE");
  add("--kernel", request.kernel.name, "NAME", "Which one, if the file has several");
  add("--threads", request.geometry.threads, "XxYxZ",
      "At least so many, in whole blocks; the default is one for each output element");
  add("--grid", request.geometry.grid, "XxYxZ", "Blocks, in place of --threads");
  add("--block", request.geometry.block, "XxYxZ", "Threads in a block");
  add("--shared", request.geometry.shared_bytes, "BYTES",
      "For a CUDA kernel's extern __shared__ array")
      ->check(CLI::NonNegativeNumber.description(""));
  add("-D", request.compile.defines, "NAME=VALUE", "Define a macro");
  add("-I", request.compile.include_dirs, "FOLDER", "Look for headers here");
  add("--seed", request.seed, "N", "Of the random arrays")->capture_default_str();
  add("--expect", request.expected, "NAME=FILE", "Compare an array with a file");
  add("--save", request.saved, "NAME=FILE", "Write an array: .npy, or raw under any other name");
  add("--against", request.against, "ID", "Compare with a run on this device");
  add("--reference", request.reference, "FILE[:KERNEL]",
      "Compare with this kernel; with no FILE, of the same one");
  add("--reference-threads", request.reference_geometry.threads, "XxYxZ",
      "If the reference needs others");
  add("--reference-grid", request.reference_geometry.grid, "XxYxZ", "Likewise");
  add("--reference-block", request.reference_geometry.block, "XxYxZ", "Likewise");
  add("--repeat", request.repeats, "N", "Runs from fresh inputs that must agree")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->capture_default_str();
  add("--timeout", arguments.limits.seconds, "SECONDS", "Stop after this long")
      ->check(CLI::PositiveNumber.description(""));
  add_comparison_options(*command, arguments.comparison);
  return command;
}

/// nvcc's arguments are not CLI11's kind, so `ferry cc` has only its help from there.
int cc(const Words& arguments) {
  if (arguments == Words{"--version"} || arguments == Words{"-V"}) {
    // Build scripts read the release from this line.
    std::cout
        << "ferry " FERRY_VERSION
           ", standing in for nvcc on the CPU\nCuda compilation tools, release 13.0, V13.0.0\n";
  } else {
    tools::cc(arguments);
  }
  return static_cast<int>(Status::ok);
}

int dispatch(Words words) {
  Arguments arguments;
  CLI::App app("Takes data to an accelerator, runs a kernel, and brings the result back.", "ferry");
  app.set_version_flag("--version", "ferry " FERRY_VERSION);
  app.require_subcommand(0, 1);

  const CLI::App* const devices_command =
      add_device_command(app, arguments, "devices", "List what is here, and why a backend is not",
                         "ferry devices --json -");
  CLI::App* const selftest_command =
      add_device_command(app, arguments, "selftest", "Check the round trips on each device",
                         "ferry selftest --device gpu");
  selftest_command->add_option("--seed", arguments.seed, "Repeat a run's data");
  CLI::App* const bench_command =
      add_device_command(app, arguments, "bench", "Measure verified speed as a share of the limit",
                         "ferry bench add transpose");
  bench_command->add_option(
      "ops", arguments.ops,
      "Any of copy, add, transpose, permute, mirror, launch; the default is all");
  bench_command->add_option("--samples", arguments.bench.samples, "Timings to take of each case")
      ->check(CLI::Range(1, 10000))
      ->capture_default_str();
  const CLI::App* const launch_command = add_launch_command(app, arguments);
  const CLI::App* const compare_command = add_compare_command(app, arguments);
  const CLI::App* const permute_command = add_permute_command(app, arguments);
  const CLI::App* const run_command = add_program_command(
      app, arguments, "run", "Build and run a CUDA, OpenCL or CNRT program with no GPU",
      "ferry run reduce.cu -DN=1024 --timeout 10 -- input.txt");
  const CLI::App* const check_command = add_check_command(app, arguments);
  const CLI::App* const cc_command =
      add_command(app, "cc", "Stand in for nvcc in an existing build: [--check] [nvcc flags]",
                  "make NVCC=\"ferry cc\"");

  // What CLI11 must not see: a program's own arguments, and nvcc's.
  const std::string name = words.empty() ? "" : words.front();
  const bool wants_help = words.size() == 2 && (words[1] == "--help" || words[1] == "-h");
  const bool runs_program = name == "run" || name == "check";
  const auto own_end = name == "cc" && !wants_help ? words.begin() + 1
                       : runs_program              ? std::ranges::find(words, "--")
                                                   : words.end();
  const Words rest(own_end + (runs_program && own_end != words.end() ? 1 : 0), words.end());
  try {
    app.parse(Words(std::make_reverse_iterator(own_end), words.rend()));
  } catch (const CLI::ParseError& error) {
    return static_cast<int>(app.exit(error) == 0 ? Status::ok : Status::not_done);
  }

  const Output output(arguments.json);
  const Words build_arguments = (*check_command ? check_command : run_command)->remaining();
  try {
    output.check_report(build_arguments);
    output.check_report(arguments.launch.files());
    output.check_report({arguments.permute.in, arguments.permute.out, arguments.compare.got,
                         arguments.compare.want});
  } catch (const Error& error) {
    Output("").failure(error);
    return static_cast<int>(Status::not_done);
  }
  Status status = Status::not_done;
  try {
    if (*cc_command) return cc(rest);
    if (*run_command) return run({build_arguments, rest, arguments.limits}, output);
    if (*check_command)
      return run({.build_arguments = build_arguments,
                  .program_arguments = rest,
                  .limits = arguments.limits,
                  .checks = options_of(arguments.check)},
                 output);
    if (*devices_command) status = devices(arguments.device, output);
    if (*selftest_command) status = selftest(arguments.device, arguments.seed, output);
    if (*bench_command) status = bench(arguments.device, arguments.ops, arguments.bench, output);
    if (*permute_command) status = permute(arguments.device, arguments.permute, output);
    if (*compare_command) status = compare(arguments.compare, arguments.comparison, output);
    arguments.launch.kernel.device = arguments.device;
    if (*launch_command)
      status = launch(arguments.launch, arguments.comparison, arguments.limits, output);
    if (app.get_subcommands().empty()) std::cerr << app.help();
  } catch (const std::exception& error) {
    output.failure(error);
  }
  return static_cast<int>(status);
}

}  // namespace
}  // namespace ferry::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in the options above could throw.
int main(int argc, char** argv) { return ferry::cli::dispatch({argv + 1, argv + argc}); }
