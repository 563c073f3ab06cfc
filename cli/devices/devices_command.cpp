#include "cli/devices/devices_command.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace ferry::cli {
namespace {

const char* kind_name(DeviceInfo::Kind kind) {
  using enum DeviceInfo::Kind;
  return kind == cpu ? "cpu" : kind == gpu ? "gpu" : "accelerator";
}

const char* language_name(Language language) {
  using enum Language;
  return language == cuda ? "cuda" : language == opencl ? "opencl" : "none";
}

Json to_json(const DeviceInfo& info) {
  return {{"id", info.id},
          {"backend", info.backend},
          {"kind", kind_name(info.kind)},
          {"simulated", info.simulated},
          {"name", info.name},
          {"driver", info.driver},
          {"language", language_name(info.language)},
          {"compute_units", info.compute_units},
          {"memory_bytes", info.memory_bytes},
          {"max_allocation_bytes", info.max_allocation_bytes},
          {"cache_bytes", info.cache_bytes},
          {"clock_hertz", info.clock_hertz},
          {"memory_bytes_per_second", info.memory_bytes_per_second},
          {"unified_memory", info.unified_memory},
          {"has_double", info.has_double},
          {"has_pointers", info.has_pointers},
          {"max_block_threads", info.max_block_threads},
          {"max_shared_bytes", info.max_shared_bytes},
          {"has_fast_shared", info.has_fast_shared},
          {"view_alignment", info.view_alignment}};
}

Status devices(const std::string& device, const Output& output) {
  const Inventory inventory = select_devices(device);
  Json report{{"devices", Json::array()}, {"unavailable", Json::array()}};
  std::vector<std::vector<std::string>> rows{
      {"DEVICE", "KIND", "NAME", "UNITS", "MEMORY", "DRIVER"}};
  for (const DeviceInfo& info : inventory.devices) {
    rows.push_back({info.id, kind_name(info.kind), info.name, std::to_string(info.compute_units),
                    format_bytes(info.memory_bytes), info.driver});
    report["devices"].push_back(to_json(info));
  }
  output.table(rows);
  if (!inventory.unavailable.empty()) output.line();
  for (const auto& [backend, reason] : inventory.unavailable) {
    output.line(backend + " is unavailable: ", reason);
    report["unavailable"].push_back({{"backend", backend}, {"reason", reason}});
  }
  output.report(report);
  return Status::ok;
}

class DevicesCommand final : public Command {
 public:
  DevicesCommand()
      : Command(
            {"devices", "List what is here, and why a backend is not", "ferry devices --json -"}) {}

  Options options() override { return {device_option(device_), json_option()}; }
  int run(const Output& output) override { return static_cast<int>(devices(device_, output)); }

 private:
  std::string device_;
};

}  // namespace

Inventory select_devices(const std::string& device) {
  return device.empty() ? list_devices() : Inventory{{Device::open(device).info()}, {}};
}

std::unique_ptr<Command> make_devices_command() { return std::make_unique<DevicesCommand>(); }

}  // namespace ferry::cli
