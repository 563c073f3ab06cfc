#pragma once

#include "tools/nvcc_flags.hpp"

namespace ferry::tools {

/// Builds what nvcc would, for the CPU.
void cc(const BuildRequest& request);

/// If the request has -run, this process becomes the program that cc() has built.
void start_if_asked(const BuildRequest& request);

}  // namespace ferry::tools
