#pragma once

#include "backend/backend.hpp"

// Two devices on the processor, which differ only in their memory: `cpu` has the host's, and `sim`
// its own, as a GPU does.
namespace ferry::backend::cpu {

std::vector<DeviceInfo> list();
std::unique_ptr<Device> open(std::size_t index);

std::vector<DeviceInfo> list_sim();
std::unique_ptr<Device> open_sim(std::size_t index);

}  // namespace ferry::backend::cpu
