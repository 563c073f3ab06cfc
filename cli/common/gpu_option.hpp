#pragma once

#include <cstdlib>

#include "cli/common/command.hpp"
#include "executor/gpu.hpp"

namespace ferry::cli {

inline Option gpu_option(std::string& value) {
  return {"--gpu", &value, "GPU", "Simulate t4, a100 or h100, or figures such as sms=4"};
}

/// Selects the simulated GPU for this process and its children. Refuses a bad value, whether it is
/// given here or in the environment.
inline void choose_gpu(const std::string& value) {
  if (!value.empty()) setenv(executor::gpu_variable, value.c_str(), 1);
  executor::gpu();
}

}  // namespace ferry::cli
