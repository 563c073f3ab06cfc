#pragma once

#include <ferry_sim/arrays.h>

#include "sdk/cuda/runtime/transfers.hpp"

/// A CUDA array. Its texels are in device memory, row after row with no gaps.
struct cudaArray {
  size_t texel_bytes() const;
  /// Returns the extent, with 1 in place of 0 for each unused dimension.
  cudaExtent size() const;
  /// Returns a region as one end of a copy, and refuses a region that does not fit. `at.x` and
  /// `region.width` are in bytes.
  ferry::cudart::Box box(cudaPos at, cudaExtent region) const;

  cudaChannelFormatDesc format;
  cudaExtent extent;
  unsigned flags;
  void* texels = nullptr;
};

namespace ferry::cudart {

cudaArray array_at(cudaArray_const_t handle);
/// Refuses a format that no texture can have.
int count_channels(const cudaChannelFormatDesc& format);

// cudaDeviceReset calls these two.
void destroy_arrays();
void destroy_textures();

}  // namespace ferry::cudart
