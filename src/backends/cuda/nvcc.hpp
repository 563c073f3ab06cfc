#pragma once

#include "backend/program.hpp"
#include "backends/cuda/nvrtc.hpp"

// A whole program has host code and the system's headers, which NVRTC refuses and nvcc takes.
namespace ferry::backend::cuda {

/// Whether NVRTC's complaint may be only that.
bool may_be_whole_program(std::string_view nvrtc_log);

/// FERRY_NVCC, else the one of NVRTC's toolkit, else the one on the PATH. Empty if there is none.
std::string find_nvcc(const Nvrtc& nvrtc);

/// `target` is "sm_90" for machine code, or "compute_90" for PTX.
Binary compile_with_nvcc(const std::string& nvcc, const Source& source, const std::string& target);

}  // namespace ferry::backend::cuda
