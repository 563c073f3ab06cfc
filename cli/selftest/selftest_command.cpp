#include "cli/selftest/selftest_command.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <random>

#include "cli/devices/devices_command.hpp"
#include "cli/selftest/selftest.hpp"

namespace ferry::cli {
namespace {

using enum CheckResult::Outcome;

/// A device that is listed but does not open has failed, and the others are still tested.
std::vector<CheckResult> test_device(const std::string& id, std::uint64_t seed) {
  try {
    return selftest(Device::open(id), seed);
  } catch (const Error& error) {
    return {{id, "open", failed, error.what()}};
  }
}

Status test_devices(const std::string& device, std::optional<std::uint64_t> chosen_seed,
                    const Output& output) {
  const std::uint64_t seed = chosen_seed ? *chosen_seed : std::random_device()();
  const Inventory inventory = select_devices(device);
  Json results = Json::array();
  Json skips = Json::array();
  std::size_t failures = 0;

  const auto show = [&](const CheckResult& result, bool is_simulated) {
    const char* outcome = result.outcome == passed   ? "passed"
                          : result.outcome == failed ? "FAILED"
                                                     : "skipped";
    output.line(fmt::format("{:10}{:15}{:9}", result.device, result.check, outcome),
                is_simulated && result.outcome == passed ? "(simulated)" : result.detail);
    Json entry{{"device", result.device}, {"check", result.check}, {"simulated", is_simulated}};
    if (result.outcome == skipped) {
      entry["reason"] = result.detail;
      skips.push_back(entry);
      return;
    }
    entry["passed"] = result.outcome == passed;
    if (result.outcome == failed) {
      entry["detail"] = result.detail;
      ++failures;
    }
    results.push_back(entry);
  };
  output.line(fmt::format("{:10}{:15}RESULT", "DEVICE", "CHECK"));
  for (const DeviceInfo& info : inventory.devices) {
    for (const CheckResult& result : test_device(info.id, seed)) show(result, info.simulated);
  }
  for (const auto& [backend, reason] : inventory.unavailable)
    show({backend, "all", skipped, reason}, false);

  output.line();
  output.line(fmt::format("{} passed, {} failed, {} skipped", results.size() - failures, failures,
                          skips.size()));
  if (failures != 0) output.line(fmt::format("To repeat this run with its data: --seed {}", seed));
  output.report({{"seed", seed}, {"results", results}, {"skipped", skips}});
  return failures == 0 ? Status::ok : Status::wrong_result;
}

class SelftestCommand final : public Command {
 public:
  SelftestCommand()
      : Command(
            {"selftest", "Check the round trips on each device", "ferry selftest --device gpu"}) {}

  Options options() override {
    return {device_option(device_), json_option(), {"--seed", &seed_, "N", "Repeat a run's data"}};
  }

  int run(const Output& output) override {
    return run_in_child([&] { return test_devices(device_, seed_, output); }, output);
  }

 private:
  std::string device_;  // Empty for all of them.
  std::optional<std::uint64_t> seed_;
};

}  // namespace

std::unique_ptr<Command> make_selftest_command() { return std::make_unique<SelftestCommand>(); }

}  // namespace ferry::cli
