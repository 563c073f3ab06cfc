#pragma once

#include <ferry/device.hpp>
#include <functional>
#include <string_view>

namespace test {

/// A device with memory of its own, whose queues are threads: so a copy really runs while the host
/// goes on, and ThreadSanitizer sees both. `before` gets the name of each call, and may throw.
ferry::Device bus_device(std::function<void(std::string_view call)> before = [](std::string_view) {
});

}  // namespace test
