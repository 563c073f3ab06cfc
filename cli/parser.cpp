#include "arguments.hpp"

namespace ferry::cli {
namespace {

CLI::Validator above_zero() {
  const auto check = [](const std::string& text) -> std::string {
    return std::strtod(text.c_str(), nullptr) > 0 ? "" : text + " is no number above zero";
  };
  return {check, ""};
}

/// With its value forgotten, an option would take the next one for it.
void require_values(CLI::App& command) {
  const auto check = [](const std::string& text) -> std::string {
    return text.starts_with("--") ? "its value is missing before " + text : "";
  };
  for (CLI::Option* const option : command.get_options()) {
    if (option->nonpositional() && option->get_expected_min() > 0) option->check(check);
  }
}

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
  CLI::App* const command = add_command(app, name, job, example);
  command->footer("It takes FILE... [nvcc flags] [-- ARGS].\n" + command->get_footer());
  command->allow_extras();
  add_json_option(*command, arguments);
  tools::Limits& limits = arguments.limits;
  command->add_option("--timeout", limits.seconds, "Stop the program after this long")
      ->check(above_zero())
      ->type_name("SECONDS");
  command
      ->add_option("--memory-limit", limits.memory_bytes,
                   "Stop it past this much, such as 512M or 2G")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->transform(with_size_unit)
      ->check(above_zero())
      ->type_name("SIZE");
  return command;
}

void add_check_command(CLI::App& app, Arguments& arguments) {
  CLI::App* const command = add_program_command(
      app, arguments, "check", "Run such a program, and name its faults at their lines",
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
      ->check(above_zero())
      ->type_name("SECONDS");
}

void add_permute_command(CLI::App& app, Arguments& arguments) {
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

void add_compare_command(CLI::App& app, Arguments& arguments) {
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
}

void add_launch_command(CLI::App& app, Arguments& arguments) {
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
      ->transform(CLI::AsSizeValue(false).description(""));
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
  command->add_flag("--advice", request.gives_advice,
                    "Count each line's memory sectors and bank conflicts, in a run on sim");
  add("--timeout", arguments.limits.seconds, "SECONDS", "Stop after this long")
      ->check(above_zero());
  add_comparison_options(*command, arguments.comparison);
}

}  // namespace

void declare_commands(CLI::App& app, Arguments& arguments) {
  app.set_version_flag("--version", "ferry " FERRY_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Example: ferry check reduce.cu\nEach command has its own --help.");

  add_device_command(app, arguments, "devices", "List what is here, and why a backend is not",
                     "ferry devices --json -");
  add_device_command(app, arguments, "selftest", "Check the round trips on each device",
                     "ferry selftest --device gpu")
      ->add_option("--seed", arguments.seed, "Repeat a run's data")
      ->type_name("N");
  CLI::App* const bench =
      add_device_command(app, arguments, "bench", "Measure verified speed as a share of the limit",
                         "ferry bench add transpose");
  bench
      ->add_option("ops", arguments.ops,
                   "Any of copy, add, transpose, permute, mirror, launch; the default is all")
      ->type_name("OP");
  bench->add_option("--samples", arguments.bench.samples, "Timings to take of each case")
      ->check(CLI::Range(1, 10000).description(""))
      ->type_name("N")
      ->capture_default_str();
  add_program_command(app, arguments, "run",
                      "Build and run a CUDA, OpenCL or CNRT program with no GPU",
                      "ferry run reduce.cu -DN=1024 --timeout 10 -- input.txt");
  add_check_command(app, arguments);
  add_command(app, "cc", "Stand in for nvcc in an existing build: [--check] [nvcc flags]",
              "make NVCC=\"ferry cc\"");
  add_launch_command(app, arguments);
  add_compare_command(app, arguments);
  add_permute_command(app, arguments);
  add_command(app, "completion", "Print a script that completes these commands in a shell",
              "eval \"$(ferry completion bash)\"")
      ->add_option("shell", arguments.shell, "bash, zsh or fish")
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}).description(""))
      ->type_name("NAME");

  for (CLI::App* const command : app.get_subcommands({})) require_values(*command);
}

}  // namespace ferry::cli
