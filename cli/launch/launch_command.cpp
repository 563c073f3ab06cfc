#include "cli/launch/launch_command.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <nlohmann/json.hpp>

#include "cli/common/supervisor.hpp"
#include "cli/compare/comparison_options.hpp"
#include "core/text.hpp"
#include "launch/launch.hpp"
#include "launch/stdout_redirect.hpp"
#include "report/json.hpp"

namespace ferry::cli {
namespace {

using launch::LaunchResult;

std::string describe(const launch::KernelSpeed& speed) {
  if (speed.copy_seconds == 0) return format_seconds(speed.seconds);
  const double gigabytes = static_cast<double>(speed.bytes) / 1e9;
  return fmt::format("{}, {:.3g} GB/s: {:.2g} of the speed of a copy of as many bytes",
                     format_seconds(speed.seconds), gigabytes / speed.seconds,
                     speed.copy_seconds / speed.seconds);
}

void print(const LaunchResult& result, const Output& output) {
  const backend::Geometry& geometry = result.geometry;
  output.line(to_string(result.signature));
  output.line(fmt::format(
      "on {} ({}), in {} of {}", result.device.id, result.device.name,
      geometry.blocks == Dim3(1) ? "1 block" : format_dim(geometry.blocks) + " blocks",
      geometry.block == Dim3(1) ? "1 thread" : format_dim(geometry.block) + " threads"));
  if (result.checked) output.line("", to_string(*result.checked));
  for (const auto& [kind, message, advice] : result.problems) {
    const std::string text = fmt::format("{}: {}", kind, message);
    output.line("", (contains(text, "\n") ? text + "\n" : wrap(text, "  ")) +
                        (advice.empty() ? "" : wrap("  " + advice, "  ")));
  }
  for (const auto& [name, against, report, pair] : result.outputs) {
    if (report && against.empty()) {
      output.line(fmt::format("{}: {} of {}, compared with nothing", name,
                              to_string(report.got_shape), to_string(report.type)));
    } else {
      output.line("", fmt::format("{}{}: {}", name, against.empty() ? "" : " against " + against,
                                  to_string(report)));
    }
  }
  for (const std::string& note : result.notes) output.line("note: ", note);
  if (result.speed) output.line(describe(*result.speed));
}

Json to_json(const Dim3& dim) { return {dim.x, dim.y, dim.z}; }

Json to_json(const launch::Problem& problem) {
  return {{"kind", problem.kind}, {"message", problem.message}, {"advice", problem.advice}};
}

Json to_json(const LaunchResult& result) {
  Json json{{"match", result.is_right()},
            {"cause", nullptr},
            {"mismatches", 0},
            {"device", result.device.id},
            {"kernel", result.signature.name},
            {"signature", to_string(result.signature)},
            {"grid", to_json(result.geometry.blocks)},
            {"block", to_json(result.geometry.block)},
            {"outputs", Json::array()},
            {"problems", Json::array()},
            {"notes", result.notes}};
  for (const auto& [name, against, report, pair] : result.outputs) {
    Json entry{{"name", name}, {"against", against.empty() ? Json() : Json(against)}};
    entry.update(cli::to_json(report));
    if (json["cause"].is_null()) json["cause"] = entry["cause"];
    json["mismatches"] = json["mismatches"].get<std::size_t>() + report.mismatches;
    json["outputs"].push_back(entry);
  }
  for (const launch::Problem& problem : result.problems)
    json["problems"].push_back(to_json(problem));
  if (result.checked) json.update(check::to_json(*result.checked));
  if (const std::optional<launch::KernelSpeed>& speed = result.speed) {
    json["seconds"] = speed->seconds;
    json["bytes"] = speed->bytes;
    if (speed->copy_seconds != 0) json["ratio"] = speed->copy_seconds / speed->seconds;
  }
  return json;
}

/// Draws the picture for the first output that is wrong, or else for the first that was compared.
void finish(const LaunchResult& result, const ComparisonOptions& options, const Output& output) {
  for (const bool may_match : {false, true}) {
    for (const launch::OutputResult& each : result.outputs) {
      if (each.pair && (may_match || !each.report)) return options.finish(*each.pair, output);
    }
  }
  if (!options.picture.empty())
    fmt::print(stderr, "ferry: no picture is drawn, since nothing was compared\n");
}

/// Text in shared memory, which the child writes and the parent can read even after the child dies.
class Announcement {
 public:
  Announcement()
      : text_(static_cast<char*>(
            mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {
    if (text_ == MAP_FAILED) fail(Error::Kind::out_of_memory, "cannot map shared memory");
  }
  Announcement(const Announcement&) = delete;
  Announcement& operator=(const Announcement&) = delete;
  ~Announcement() { munmap(text_, size); }

  void set(const std::string& text) { text_[text.copy(text_, size - 1)] = '\0'; }
  std::string get() const { return {text_, strnlen(text_, size)}; }

 private:
  static constexpr std::size_t size = 1 << 20;
  char* text_;
};

std::string advice_on_crash(const LaunchResult& so_far) {
  const std::string advice = "An index is far out of range, or a divisor is zero.";
  return so_far.could_be_checked ? advice + " " + launch::sim_names_the_line : advice;
}

Status report_death(const Ending& ending, const std::string& kernel,
                    const std::string& report_so_far, const std::string& advice,
                    const Output& output) {
  if (ending.cause == Ending::Cause::time_limit) {
    const std::string error =
        fmt::format("{} was stopped at the time limit", kernel.empty() ? "the launch" : kernel);
    fmt::print(stderr, "ferry: {}\n", error);
    output.report({{"error", error}, {"limit", "time"}});
    return Status::not_done;
  }
  const std::array faults{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
  const std::string how =
      fmt::format("was ended by signal {} ({})", ending.code, strsignal(ending.code));
  if (kernel.empty() || std::ranges::count(faults, ending.code) == 0)
    fail(Error::Kind::system, "the launch " + how);
  const std::string message = kernel + " " + how;
  output.line("", wrap("fault: " + message, "  ") + wrap("  " + advice, "  "));
  Json report = Json::parse(report_so_far);
  report["match"] = false;
  report["problems"].push_back(to_json(launch::Problem{"fault", message, advice}));
  output.report(report);
  return Status::wrong_result;
}

/// The launch runs in a child process, since a kernel on the CPU can crash the process.
Status launch_in_child(launch::LaunchRequest request, const ComparisonOptions& options,
                       const Limits& limits, const Output& output) {
  request.tolerance = options.tolerance();
  options.check_picture(request.files());
  Announcement running;
  Announcement report;
  Announcement advice;
  const auto announce = [&](const std::string& kernel, const LaunchResult& so_far) {
    running.set(kernel);
    if (kernel.empty()) return;
    advice.set(advice_on_crash(so_far));
    report.set(to_json(so_far).dump(-1, ' ', false, Json::error_handler_t::replace));
  };
  const auto work = [&] {
    const LaunchResult result = [&] {
      using To = launch::StdoutRedirect::To;
      const launch::StdoutRedirect redirect(output.takes_stdout() ? To::standard_error
                                                                  : To::standard_output);
      return launch::launch(request, announce);
    }();
    print(result, output);
    finish(result, options, output);
    output.report(to_json(result));
    return result.is_right() ? Status::ok : Status::wrong_result;
  };
  const auto doing = [&] {
    return running.get().empty() ? "preparing the launch" : "running " + running.get();
  };
  const Ending ending = run_tidily(
      limits, [&] { return static_cast<int>(output.attempt(work)); }, doing);
  if (ending.cause == Ending::Cause::exit) return static_cast<Status>(ending.code);
  return report_death(ending, running.get(), report.get(), advice.get(), output);
}

class LaunchCommand final : public Command {
 public:
  LaunchCommand()
      : Command(
            {"launch", "Run, verify and time one kernel, with no host code",
             "ferry launch add.cl a=a.npy b=random:1024 c=out:1024 n=1024 --expect c=want.npy"}) {}

  Options options() override {
    using enum Option::Constraint;
    launch::GeometryRequest& geometry = request_.geometry;
    launch::GeometryRequest& references = request_.reference_geometry;
    Options all{
        device_option(request_.kernel.device),
        json_option(),
        {"file", &request_.kernel.file, "PATH", "CUDA C++ or OpenCL C; it may be a whole program",
         required},
        {"values", &request_.arguments, "NAME=VALUE",
         "For each parameter: a number, a .npy or raw file, random:SHAPE, zeros:SHAPE, "
         "iota:SHAPE, out:SHAPE, shared:COUNT or null"},
        {"--kernel", &request_.kernel.name, "NAME", "The kernel to run, if the file has several"},
        {"--threads", &geometry.threads, "XxYxZ",
         "Threads in all, rounded up to whole blocks; the default is one for each output element"},
        {"--grid", &geometry.grid, "XxYxZ", "Blocks, in place of --threads"},
        {"--block", &geometry.block, "XxYxZ", "Threads in a block"},
        {"--shared", &geometry.shared_bytes, "BYTES", "For a CUDA kernel's extern __shared__ array",
         bytes},
        {"-D", &request_.compile.defines, "NAME=VALUE", "Define a macro"},
        {"-I", &request_.compile.include_dirs, "FOLDER", "Look for headers here"},
        {.name = "--seed",
         .target = &request_.seed,
         .type = "N",
         .help = "The seed of the random arrays",
         .shows_default = true},
        {"--expect", &request_.expected, "NAME=FILE", "Compare an array with a file"},
        {"--save", &request_.saved, "NAME=FILE",
         "Write an array: .npy, or raw under any other name"},
        {"--against", &request_.against, "ID", "Compare with a run on this device"},
        {"--reference", &request_.reference, "FILE[:KERNEL]",
         "Compare with this kernel; :KERNEL names one in the same file"},
        {"--reference-threads", &references.threads, "XxYxZ",
         "As --threads, for the reference kernel"},
        {"--reference-grid", &references.grid, "XxYxZ", "As --grid, for the reference kernel"},
        {"--reference-block", &references.block, "XxYxZ", "As --block, for the reference kernel"},
        {.name = "--repeat",
         .target = &request_.repeats,
         .type = "N",
         .help = "Run this many times from fresh inputs, and require equal results",
         .most = 1'000'000,
         .shows_default = true},
        {"--advice", &request_.gives_advice, "",
         "Count each line's memory sectors and bank conflicts, in a run on sim"},
        {"--timeout", &limits_.seconds, "SECONDS", "Stop after this long", above_zero}};
    comparison_.add_to(all);
    return all;
  }

  Words files() const override {
    Words all = request_.files();
    all.push_back(comparison_.picture);
    return all;
  }

  int run(const Output& output) override {
    return static_cast<int>(launch_in_child(request_, comparison_, limits_, output));
  }

 private:
  launch::LaunchRequest request_;
  ComparisonOptions comparison_;
  Limits limits_;
};

}  // namespace

std::unique_ptr<Command> make_launch_command() { return std::make_unique<LaunchCommand>(); }

}  // namespace ferry::cli
