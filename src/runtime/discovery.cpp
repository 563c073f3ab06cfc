#include <algorithm>
#include <array>
#include <optional>

#include "backends/cpu/cpu.hpp"
#include "backends/cuda/cuda.hpp"
#include "backends/mlu/mlu.hpp"
#include "backends/opencl/opencl.hpp"
#include "core/text.hpp"
#include "runtime/device_state.hpp"

namespace ferry {
namespace {

using backend::Backend;

/// In the order in which "gpu" tries them.
constexpr std::array backends{
    Backend{"cpu", backend::cpu::list, backend::cpu::open},
    Backend{"sim", backend::cpu::list_sim, backend::cpu::open_sim},
    Backend{"cuda", backend::cuda::list, backend::cuda::open},
    Backend{"opencl", backend::opencl::list, backend::opencl::open},
    Backend{"mlu", backend::mlu::list, backend::mlu::open},
};

bool may_have_gpu(const Backend& backend) {
  return backend.name == "cuda" || backend.name == "opencl";
}

/// Adds what `backend` has to `inventory`, and returns its devices.
std::span<const DeviceInfo> survey(const Backend& backend, Inventory& inventory) {
  const std::size_t before = inventory.devices.size();
  try {
    for (DeviceInfo& device : backend.list()) inventory.devices.push_back(std::move(device));
  } catch (const Error& error) {
    inventory.unavailable.push_back(
        {std::string(backend.name), join(split(error.what(), '\n'), ". ")});
  }
  return std::span(inventory.devices).subspan(before);
}

Device open_shared(const Backend& backend, std::size_t index, const std::string& id) {
  try {
    return detail::shared_device(id, [&] { return backend.open(index); });
  } catch (const Error& error) {
    Error::Details details = error.details();
    details.device = id;
    throw Error(details);
  }
}

/// Asks no more backends than it must, since starting a driver can take a second.
std::optional<Device> open_first(const std::function<bool(const Backend&)>& may_have_it,
                                 const std::function<bool(const DeviceInfo&)>& is_it) {
  Inventory inventory;
  for (const Backend& backend : backends) {
    if (!may_have_it(backend)) continue;
    const std::span<const DeviceInfo> devices = survey(backend, inventory);
    if (const auto found = std::ranges::find_if(devices, is_it); found != devices.end()) {
      return open_shared(backend, static_cast<std::size_t>(found - devices.begin()), found->id);
    }
  }
  return {};
}

std::optional<Device> open_gpu() {
  return open_first(may_have_gpu,
                    [](const DeviceInfo& device) { return device.kind == DeviceInfo::Kind::gpu; });
}

std::optional<Device> open_named(std::string_view id) {
  const std::string_view family = id.substr(0, id.find(':'));
  return open_first([&](const Backend& backend) { return backend.name == family; },
                    [&](const DeviceInfo& device) { return device.id == id || id == family; });
}

[[noreturn]] void fail_to_find(std::string_view id, std::string_view named_by) {
  const Inventory inventory = list_devices();
  std::vector<std::string> ids;
  for (const DeviceInfo& device : inventory.devices) ids.push_back(device.id);
  std::string advice = fmt::format("The devices here are: {}.", join(ids));
  for (const Backend& backend : backends) {
    if (id == "gpu" ? !may_have_gpu(backend) : backend.name != id.substr(0, id.find(':'))) continue;
    const auto missing =
        std::ranges::find(inventory.unavailable, backend.name, &Inventory::Unavailable::backend);
    if (missing != inventory.unavailable.end()) {
      advice += fmt::format("\n{}: {}", backend.name, missing->reason);
    } else if (id == "gpu") {
      advice += fmt::format("\n{}: none of its devices is a GPU", backend.name);
    }
  }
  fail(Error::Kind::unavailable, fmt::format("there is no device \"{}\"{}", id, named_by), advice);
}

Device open_or_fail(std::string_view id, std::string_view named_by = "") {
  std::optional<Device> device = id == "gpu" ? open_gpu() : open_named(id);
  if (!device) fail_to_find(id, named_by);
  return std::move(*device);
}

}  // namespace

Inventory list_devices() {
  Inventory inventory;
  for (const Backend& backend : backends) survey(backend, inventory);
  return inventory;
}

Device Device::open(std::string_view id) {
  if (id != "auto") return open_or_fail(id);
  const std::string chosen = environment("FERRY_DEVICE");
  if (!chosen.empty() && chosen != "auto")
    return open_or_fail(chosen, ", which FERRY_DEVICE names");
  std::optional<Device> gpu = open_gpu();
  return gpu ? std::move(*gpu) : open_or_fail("cpu");
}

const DeviceInfo& Device::info() const { return detail::state_of(*this)->info(); }

}  // namespace ferry
