#include "cli/bench/bench_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/bench/bench.hpp"
#include "cli/workloads/data.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry::cli {
namespace {

std::vector<BenchCase> select_cases(const std::vector<std::string>& ops) {
  std::vector<BenchCase> cases = bench_cases();
  std::vector<std::string> known;
  for (const BenchCase& each : cases) {
    if (known.empty() || known.back() != each.op) known.push_back(each.op);
  }
  for (const std::string& op : ops) {
    if (std::ranges::count(known, op) == 0) {
      refuse(fmt::format("there is no benchmark \"{}\"", op),
             fmt::format("There are: {}.", join(known)));
    }
  }
  std::erase_if(cases, [&](const BenchCase& each) {
    return !ops.empty() && std::ranges::count(ops, each.op) == 0;
  });
  return cases;
}

std::string format_speed(const Speed& speed) {
  return speed.bytes == 0 ? format_seconds(speed.timing.seconds)
                          : fmt::format("{:.1f} GB/s", speed.gigabytes_per_second());
}

std::string format_figures(const Measurement& result) {
  return fmt::format("{:>10}{:7.1f}%{:>13}{:7.2f} of {}, {}",
                     format_seconds(result.ferry.timing.seconds), result.ferry.timing.spread * 100,
                     result.ferry.bytes == 0 ? "" : format_speed(result.ferry), result.ratio(),
                     result.limit_name, format_speed(result.limit));
}

Json to_json(const Speed& speed) {
  return {
      {"seconds", speed.timing.seconds}, {"spread", speed.timing.spread}, {"bytes", speed.bytes}};
}

/// A wrong result has no speed.
Json to_json(const Measurement& result) {
  if (!result.mismatch.empty())
    return {{"verified", false}, {"ratio", nullptr}, {"detail", result.mismatch}};
  Json json{{"verified", true}, {"ratio", result.ratio()}};
  json.update(to_json(result.ferry));
  json["limit"] = {{"name", result.limit_name}};
  json["limit"].update(to_json(result.limit));
  return json;
}

Status bench(const std::string& device_id, const std::vector<std::string>& ops,
             const BenchOptions& options, const Output& output) {
  const std::vector<BenchCase> cases = select_cases(ops);
  const Device device = Device::open(device_id.empty() ? "auto" : device_id);
  if (device.info().simulated)
    refuse(device.id() + " is simulated, so its speed would say nothing");
  output.line(fmt::format("{}: {} ({})", device.id(), device.info().name, device.info().driver));
  output.line();
  std::size_t width = 0;
  for (const BenchCase& each : cases) width = std::max(width, each.name.size() + 2);
  output.line(fmt::format("{:11}{:{}}{:>10}{:>8}{:>13}   SHARE OF THE LIMIT", "OP", "CASE", width,
                          "MEDIAN", "SPREAD", "SPEED"));

  Json report{{"results", Json::array()}, {"skipped", Json::array()}};
  Status status = Status::ok;
  for (const BenchCase& each : cases) {
    const std::string label = fmt::format("{:11}{:{}}", each.op, each.name, width);
    Json entry{{"device", device.id()}, {"op", each.op}, {"case", each.name}};
    try {
      const Measurement result = each.run(device, options);
      if (!result.mismatch.empty()) status = Status::wrong_result;
      output.line(label,
                  result.mismatch.empty() ? format_figures(result) : "WRONG: " + result.mismatch);
      entry.update(to_json(result));
      report["results"].push_back(entry);
    } catch (const Error& error) {
      if (!is_reason_to_skip(error) && error.kind() != Error::Kind::out_of_memory) throw;
      output.line(label, "skipped: " + error.details().problem);
      entry["reason"] = error.details().problem;
      report["skipped"].push_back(entry);
    }
  }
  output.report(report);
  return status;
}

class BenchCommand final : public Command {
 public:
  BenchCommand()
      : Command({"bench", "Measure verified speed as a share of the limit",
                 "ferry bench add transpose"}) {}

  Options options() override {
    return {device_option(device_),
            json_option(),
            {"ops", &ops_, "OP",
             "Any of copy, add, transpose, permute, mirror, launch; the default is all"},
            {.name = "--samples",
             .target = &options_.samples,
             .type = "N",
             .help = "Timings to take of each case",
             .most = 10'000,
             .shows_default = true}};
  }

  int run(const Output& output) override {
    return run_in_child([&] { return bench(device_, ops_, options_, output); }, output);
  }

 private:
  std::string device_;
  Words ops_;
  BenchOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_bench_command() { return std::make_unique<BenchCommand>(); }

}  // namespace ferry::cli
