#pragma once

#include "backends/backend.hpp"

namespace ferry::check {
struct Report;
}

// Two devices on the processor, which differ only in their memory: `cpu` has the host's, and `sim`
// its own, as a GPU does.
namespace ferry::backend::cpu {

std::vector<DeviceInfo> list();
std::unique_ptr<Device> open(std::size_t index);

std::vector<DeviceInfo> list_sim();
std::unique_ptr<Device> open_sim(std::size_t index);
/// While `sink` is set, it gets what the checker finds on sim, and no finding is thrown or printed.
void divert_findings(std::function<void(const check::Report&)> sink);

}  // namespace ferry::backend::cpu
