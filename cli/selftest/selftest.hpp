#pragma once

#include <cstdint>
#include <ferry/device.hpp>
#include <string>
#include <vector>

namespace ferry::cli {

struct CheckResult {
  enum class Outcome { passed, failed, skipped };

  std::string device;
  std::string check;
  Outcome outcome;
  std::string detail;  ///< Why it failed or was skipped.
};

/// Runs each round trip, with data drawn from `seed`.
std::vector<CheckResult> selftest(const Device& device, std::uint64_t seed);

}  // namespace ferry::cli
