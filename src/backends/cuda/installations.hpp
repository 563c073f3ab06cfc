#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "backends/cuda/target.hpp"

// Where toolkits, conda and pip put CUDA's compilers and headers, and how to get them from each.
namespace ferry::backend::cuda {

/// Lists the files and sonames to try, best first. It leaves out major versions newer than the
/// driver, which could not load their code.
std::vector<std::string> nvrtc_candidates(int driver_major);

/// FERRY_NVCC alone if it is set, else the nvcc of this NVRTC's toolkit and then each on the PATH.
std::vector<std::string> nvcc_candidates(const std::filesystem::path& nvrtc);

/// The folders of the headers that were installed with this NVRTC.
std::vector<std::string> headers_beside(const std::filesystem::path& nvrtc);

/// Whether an #include of this name means one of CUDA's own headers.
bool is_cuda_header(std::string_view name);

std::string advice_on_nvrtc(const Gpu& gpu);
/// Says how to install CUDA's headers for an NVRTC of that major version.
std::string advice_on_headers(int major);

}  // namespace ferry::backend::cuda
