// Kernels with bugs that can be switched on, one at a time. With Bug::none, each is correct.
//
// Every kernel has a reference beside it, which computes one element from its definition, in double
// precision. All take the same parameters, and use those that they need.
#pragma once

enum class Bug : int {
  none,

  // Sums and loops.
  last_term_dropped,
  first_term_twice,
  partial_tile_dropped,
  partial_tile_stale,
  sum_reset_each_tile,
  sum_starts_at_one,
  tree_stops_early,
  no_stride_loop,

  // Indices and guards.
  operand_transposed,
  result_transposed,
  wrong_leading_dimension,
  guard_rounded_down,
  guard_sides_swapped,
  guard_off_by_one,
  previous_row,

  // Precision.
  operands_in_half,
  result_in_half,
  sum_in_half,

  // Linear layers and activations.
  bias_missing,
  bias_by_row,
  bias_in_loop,
  stray_relu,
  tanh_approximation,
  sigmoid_approximation,

  // Attention and softmax.
  scale_missing,
  root_missing,
  mask_takes_diagonal,
  mask_missing,
  mask_is_zero,
  mask_transposed,
  maximum_missing,
  maximum_starts_at_zero,
  rescale_missing,
  base_two,

  // Norms and means.
  divides_by_one_less,
  divides_by_padded_length,
  integer_reciprocal,
  mean_not_subtracted,
  variance_not_centred,
  weight_missing,
  weight_by_thread,
  weight_plus_one,
  epsilon_outside_root,
  epsilon_too_large,
  minimum_for_maximum,
  magnitude_for_value,

  // Scans.
  exclusive,
  carry_lost,
  carry_not_accumulated,
  carry_off_by_one,

  // Convolution and pooling.
  filter_flipped,
  filter_of_first_channel,
  filter_not_centred,
  border_clamped,
  border_wraps,
  border_skipped,
  border_zeroed,
  maximum_for_mean,
  stride_of_one,

  // Image layout.
  channels_reversed,
  channels_rotated,
  layout_kept,
  upside_down,
  pitch_off_by_one,
  one_pixel_late,
  divides_by_256,
  signed_bytes,
  video_range,
};

#ifdef __CUDACC__
#include <cuda_fp16.h>

#define KERNEL(name)                                                                        \
  __global__ void name([[maybe_unused]] const float* a, [[maybe_unused]] const float* b,    \
                       [[maybe_unused]] const float* c, float* out, [[maybe_unused]] int m, \
                       [[maybe_unused]] int n, [[maybe_unused]] int k, [[maybe_unused]] int bug)
#define HAS(name) (bug == static_cast<int>(Bug::name))

constexpr int block_size = 64;

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline float through_half(float value) { return __half2float(__float2half(value)); }

/// Combines one value from each thread of a block, and gives the result to all of them.
template <class Combine>
__device__ float reduce_block(float value, Combine combine, int last_stride = 1) {
  __shared__ float partial[block_size];
  __syncthreads();
  partial[threadIdx.x] = value;
  for (int stride = block_size / 2; stride >= last_stride; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride)
      partial[threadIdx.x] = combine(partial[threadIdx.x], partial[threadIdx.x + stride]);
  }
  __syncthreads();
  return partial[0];
}

__device__ inline float sum_block(float value, int bug) {
  return reduce_block(
      value, [](float x, float y) { return x + y; }, HAS(tree_stops_early) ? 2 : 1);
}
#endif
