#pragma once

#include "compiler/driver/nvcc_flags.hpp"

namespace ferry::cli {

/// Builds what nvcc would, for the CPU.
void cc(const compiler::BuildRequest& request);

/// If the request has -run, this process becomes the program that cc() has built.
void start_if_asked(const compiler::BuildRequest& request);

}  // namespace ferry::cli
