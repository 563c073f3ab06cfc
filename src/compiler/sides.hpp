#pragma once

#include <string>
#include <string_view>

namespace ferry::compiler {

/// Makes one text of a source that was preprocessed without __CUDA_ARCH__ and with it. Device code
/// comes from the device's side and the rest from the host's. A __host__ __device__ function whose
/// two bodies differ gets both, and picks one when it is called.
std::string merge_sides(std::string_view host, std::string_view device);

}  // namespace ferry::compiler
