#pragma once

#include <ferry/device.hpp>

#include "cli/common/command.hpp"

namespace ferry::cli {

/// What `ferry devices` lists: everything if `device` is empty, or else only that.
Inventory select_devices(const std::string& device);

std::unique_ptr<Command> make_devices_command();

}  // namespace ferry::cli
