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

/// For a backend with no driver, whose devices cannot fail one by one.
template <std::vector<DeviceInfo> (*List)()>
Inventory all_available() {
  return {List(), {}};
}

/// In the order in which "gpu" tries them.
constexpr std::array backends{
    Backend{"cpu", all_available<backend::cpu::list>, backend::cpu::open},
    Backend{"sim", all_available<backend::cpu::list_sim>, backend::cpu::open_sim},
    Backend{"cuda", backend::cuda::list, backend::cuda::open},
    Backend{"opencl", backend::opencl::list, backend::opencl::open},
    Backend{"mlu", backend::mlu::list, backend::mlu::open},
};

std::string on_one_line(std::string_view text) { return join(split(text, '\n'), ". "); }

/// A backend that has no device comes back with one reason, under its own name.
Inventory survey(const Backend& backend) {
  std::vector<std::string> reasons;
  try {
    Inventory inventory = backend.list();
    for (auto& [id, reason] : inventory.unavailable) {
      reason = on_one_line(reason);
      reasons.push_back(fmt::format("{}: {}", id, reason));
    }
    if (!inventory.devices.empty()) return inventory;
  } catch (const Error& error) {
    reasons = {on_one_line(error.what())};
  }
  return {{}, {{std::string(backend.name), join(reasons, "; ")}}};
}

/// `id` is a listed device's, such as "cuda:1" or "cpu".
Device open_shared(const Backend& backend, const std::string& id) {
  const std::size_t index = id == backend.name ? 0 : std::stoul(id.substr(id.find(':') + 1));
  try {
    return detail::shared_device(id, [&] { return backend.open(index); });
  } catch (const Error& error) {
    Error::Details details = error.details();
    details.device = id;
    throw Error(details);
  }
}

/// Looks for a device by what the user calls it: "gpu", a backend's name, or an id.
class Search {
 public:
  explicit Search(std::string_view wanted) : wanted_(wanted) {}

  /// Returns the first matching device that opens. It asks no more backends than it must, since
  /// starting a driver can take a second.
  std::optional<Device> run() {
    for (const Backend& backend : backends) {
      if (!may_have_it(backend)) continue;
      if (std::optional<Device> device = look_in(backend)) return device;
    }
    return {};
  }

  /// Says why run() found nothing. `named_by` completes the sentence that names the device.
  [[noreturn]] void explain(std::string_view named_by) const {
    if (failures_.size() == 1 && wanted_ != "gpu") throw Error(failures_.front());
    std::vector<std::string> ids;
    for (const DeviceInfo& device : list_devices().devices) ids.push_back(device.id);
    std::vector<std::string> advice{fmt::format("The devices here are: {}.", join(ids))};
    advice.insert(advice.end(), reasons_.begin(), reasons_.end());
    fail(Error::Kind::unavailable,
         failures_.empty() ? fmt::format("there is no device \"{}\"{}", wanted_, named_by)
                           : fmt::format("no device opens as \"{}\"{}", wanted_, named_by),
         join(advice, "\n"));
  }

 private:
  bool may_have_it(const Backend& backend) const {
    if (wanted_ == "gpu") return backend.name == "cuda" || backend.name == "opencl";
    return backend.name == wanted_.substr(0, wanted_.find(':'));
  }

  bool is_it(const DeviceInfo& device) const {
    if (wanted_ == "gpu") return device.kind == DeviceInfo::Kind::gpu;
    return wanted_ == device.id || wanted_ == device.backend;
  }

  std::optional<Device> look_in(const Backend& backend) {
    const auto [devices, unavailable] = survey(backend);
    for (const auto& [name, reason] : unavailable)
      reasons_.push_back(fmt::format("{}: {}", name, reason));
    const std::size_t earlier_failures = failures_.size();
    for (const DeviceInfo& device : devices) {
      if (!is_it(device)) continue;
      try {
        return open_shared(backend, device.id);
      } catch (const Error& error) {
        // A bad setting would fail on the next device too, but a busy or full device is skipped.
        if (error.kind() == Error::Kind::bad_argument) throw;
        failures_.push_back(error);
        reasons_.push_back(on_one_line(error.what()));
      }
    }
    if (wanted_ == "gpu" && !devices.empty() && failures_.size() == earlier_failures)
      reasons_.push_back(fmt::format("{}: none of its devices is a GPU", backend.name));
    return {};
  }

  std::string_view wanted_;
  std::vector<Error> failures_;       // The errors of matching devices that did not open.
  std::vector<std::string> reasons_;  // A line for each backend or device that was of no use.
};

Device open_or_fail(std::string_view id, std::string_view named_by = "") {
  Search search(id);
  std::optional<Device> device = search.run();
  if (!device) search.explain(named_by);
  return std::move(*device);
}

}  // namespace

Inventory list_devices() {
  Inventory all;
  for (const Backend& backend : backends) {
    Inventory part = survey(backend);
    std::ranges::move(part.devices, std::back_inserter(all.devices));
    std::ranges::move(part.unavailable, std::back_inserter(all.unavailable));
  }
  return all;
}

Device Device::open(std::string_view id) {
  if (id != "auto") return open_or_fail(id);
  const std::string chosen = environment("FERRY_DEVICE");
  if (!chosen.empty() && chosen != "auto")
    return open_or_fail(chosen, ", which FERRY_DEVICE names");
  std::optional<Device> gpu = Search("gpu").run();
  return gpu ? std::move(*gpu) : open_or_fail("cpu");
}

const DeviceInfo& Device::info() const { return detail::state_of(*this)->info(); }

}  // namespace ferry
