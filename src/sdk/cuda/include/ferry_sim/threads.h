// Which thread this is, barriers, and what the lanes of a warp do together.
#pragma once

#include <ferry_sim/intrinsics.h>
#include <ferry_sim/vectors.h>

extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
constexpr int warpSize = 32;

namespace ferry_sim {

__device__ inline unsigned thread_rank() { return ferry_thread_rank(); }
__device__ inline unsigned lane() { return thread_rank() % warpSize; }

/// Passes a value of any size through `move`, 8 bytes at a time.
template <class T, class Move>
__device__ T in_words(T value, Move move) {
  unsigned long long words[(sizeof value + 7) / 8] = {};
  __builtin_memcpy(words, static_cast<const void*>(&value), sizeof value);
  words[0] = move(words[0]);
  // Small values skip the loop entirely, so that `words` can stay out of memory in a checked build
  // too.
  if (sizeof words > 8) {
    for (unsigned i = 1; i < sizeof words / 8; ++i) words[i] = move(words[i]);
  }
  __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
  return value;
}

template <class T>
__device__ T value_of_lane(unsigned lanes, T mine, unsigned source) {
  return in_words(
      mine, [=](unsigned long long word) { return ferry_shuffle(lanes, word, source % warpSize); });
}

__device__ inline unsigned segment_start(int width) { return lane() & -width; }

/// Returns `source`, or the caller's own lane if `source` lies past the caller's segment of the
/// warp.
__device__ inline unsigned within_segment(unsigned source, int width) {
  return source < segment_start(width) + width ? source : lane();
}

}  // namespace ferry_sim

// __syncthreads is built into clang.
__device__ inline int __syncthreads_count(int vote) { return ferry_count_votes(vote != 0, 0); }
__device__ inline int __syncthreads_or(int vote) { return ferry_count_votes(vote != 0, 0) != 0; }
__device__ inline int __syncthreads_and(int vote) { return ferry_count_votes(vote == 0, 0) == 0; }

__device__ inline void __syncwarp(unsigned lanes = ~0U) { ferry_sync_lanes(lanes); }
__device__ inline unsigned __activemask() { return ferry_converge(); }

template <class T>
__device__ T __shfl_sync(unsigned lanes, T value, int source, int width = warpSize) {
  return ferry_sim::value_of_lane(lanes, value,
                                  ferry_sim::segment_start(width) + (source & (width - 1)));
}
template <class T>
__device__ T __shfl_up_sync(unsigned lanes, T value, unsigned delta, int width = warpSize) {
  const unsigned lane = ferry_sim::lane();
  delta %= warpSize;
  return ferry_sim::value_of_lane(
      lanes, value, lane >= ferry_sim::segment_start(width) + delta ? lane - delta : lane);
}
template <class T>
__device__ T __shfl_down_sync(unsigned lanes, T value, unsigned delta, int width = warpSize) {
  return ferry_sim::value_of_lane(
      lanes, value, ferry_sim::within_segment(ferry_sim::lane() + delta % warpSize, width));
}
template <class T>
__device__ T __shfl_xor_sync(unsigned lanes, T value, int bits, int width = warpSize) {
  return ferry_sim::value_of_lane(
      lanes, value, ferry_sim::within_segment(ferry_sim::lane() ^ (bits & (warpSize - 1)), width));
}

__device__ inline unsigned __ballot_sync(unsigned lanes, int vote) {
  return ferry_ballot(lanes, vote);
}
__device__ inline int __any_sync(unsigned lanes, int vote) {
  return __ballot_sync(lanes, vote) != 0;
}
__device__ inline int __all_sync(unsigned lanes, int vote) {
  return __ballot_sync(lanes, !vote) == 0;
}

template <class T>
__device__ unsigned __match_any_sync(unsigned lanes, T value) {
  unsigned same = ~0U;
  ferry_sim::in_words(value,
                      [&](unsigned long long word) { return same &= ferry_match(lanes, word); });
  return same;
}
template <class T>
__device__ unsigned __match_all_sync(unsigned lanes, T value, int* all_match) {
  const unsigned same = __match_any_sync(lanes, value);
  const bool is_all = same == __ballot_sync(lanes, 1);
  *all_match = is_all;
  return is_all ? lanes : 0;
}
__device__ inline int __uni_sync(unsigned lanes, int vote) {
  int is_uniform = 0;
  __match_all_sync(lanes, vote != 0, &is_uniform);
  return is_uniform;
}

#define FERRY_SIM_REDUCE(name, T, reduction)                            \
  __device__ inline T __reduce_##name##_sync(unsigned lanes, T value) { \
    return ferry_reduce(lanes, value, ferry_sim::Reduction::reduction); \
  }
FERRY_SIM_REDUCE(add, int, add)
FERRY_SIM_REDUCE(add, unsigned, add)
FERRY_SIM_REDUCE(min, int, min)
FERRY_SIM_REDUCE(min, unsigned, unsigned_min)
FERRY_SIM_REDUCE(max, int, max)
FERRY_SIM_REDUCE(max, unsigned, unsigned_max)
FERRY_SIM_REDUCE(and, unsigned, bit_and)
FERRY_SIM_REDUCE(or, unsigned, bit_or)
FERRY_SIM_REDUCE(xor, unsigned, bit_xor)

// The forms from before CUDA 9 take whichever lanes are active.
#define FERRY_SIM_OLD_SHUFFLE(name)                             \
  template <class T>                                            \
  __device__ T name(T value, int which, int width = warpSize) { \
    return name##_sync(__activemask(), value, which, width);    \
  }
FERRY_SIM_OLD_SHUFFLE(__shfl)
FERRY_SIM_OLD_SHUFFLE(__shfl_up)
FERRY_SIM_OLD_SHUFFLE(__shfl_down)
FERRY_SIM_OLD_SHUFFLE(__shfl_xor)
__device__ inline unsigned __ballot(int vote) { return __ballot_sync(__activemask(), vote); }
__device__ inline int __any(int vote) { return __any_sync(__activemask(), vote); }
__device__ inline int __all(int vote) { return __all_sync(__activemask(), vote); }

__device__ inline void __nanosleep(unsigned) { ferry_spin(); }
__device__ inline void __trap() { ferry_trap(); }
__device__ inline void __brkpt() { ferry_trap(); }
__device__ inline void __prof_trigger(int) {}
__device__ inline long long clock64() { return ferry_clock(); }
