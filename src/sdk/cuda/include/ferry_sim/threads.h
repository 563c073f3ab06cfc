// Barriers, and what the lanes of a warp do together.
#pragma once

#include <ferry_sim/launch.h>
#include <time.h>

namespace ferry_sim {

FERRY_SIM_UNSEEN inline unsigned thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
inline unsigned lane() { return thread_rank() % warp_lanes; }

FERRY_SIM_UNSEEN inline void barrier(unsigned warps = 0) { Barrier{*current}(warps); }

FERRY_SIM_UNSEEN inline unsigned count_votes(bool vote, unsigned warps = 0) {
  Block& block = *current;
  FERRY_SIM_NOTE_WAIT(block);
  block.take(block.barrier(vote, warps));
  return block.votes_at_barrier();
}

template <class T>
FERRY_SIM_UNSEEN inline Exchange exchange(unsigned lanes, T value) {
  static_assert(sizeof(T) <= 8, "a warp exchanges values of up to 8 bytes");
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  Block& block = *current;
  FERRY_SIM_NOTE_WAIT(block);
  block.take(block.exchange(lanes, bits));
  return block.exchanged();
}

/// Folds the values that the lanes bring: fold(so far, lane, that lane's value).
template <class Result, class T, class Fold>
FERRY_SIM_UNSEEN Result fold_lanes(unsigned lanes, T mine, Result result, Fold fold) {
  const Exchange exchange = ferry_sim::exchange(lanes, mine);
  for (unsigned rest = exchange.lanes; rest != 0; rest &= rest - 1) {
    const int other = __builtin_ctz(rest);
    result = fold(result, other, Bitwise<T>(&exchange.values[other]).value);
  }
  return result;
}

/// A lane that takes no part gives zero.
template <class T>
FERRY_SIM_UNSEEN inline T value_of_lane(unsigned lanes, T mine, unsigned source) {
  const Exchange exchange = ferry_sim::exchange(lanes, mine);
  const unsigned long long bits = exchange.lanes >> source & 1 ? exchange.values[source] : 0;
  return Bitwise<T>(&bits).value;
}

inline unsigned segment_start(int width) { return lane() & -width; }

/// `source`, unless it lies past the caller's segment of the warp.
inline unsigned within_segment(unsigned source, int width) {
  return source < segment_start(width) + width ? source : lane();
}

}  // namespace ferry_sim

inline void __syncthreads() { ferry_sim::barrier(); }
inline int __syncthreads_count(int vote) { return ferry_sim::count_votes(vote != 0); }
inline int __syncthreads_or(int vote) { return ferry_sim::count_votes(vote != 0) != 0; }
inline int __syncthreads_and(int vote) { return ferry_sim::count_votes(vote == 0) == 0; }

FERRY_SIM_UNSEEN inline void __syncwarp(unsigned lanes = ~0U) { ferry_sim::exchange(lanes, 0); }
FERRY_SIM_UNSEEN inline unsigned __activemask(int line = __builtin_LINE()) {
  ferry_sim::Block& block = *ferry_sim::current;
  block.take(block.converge(line));
  return block.exchanged().lanes;
}

template <class T>
inline T __shfl_sync(unsigned lanes, T value, int source, int width = warpSize) {
  return ferry_sim::value_of_lane(lanes, value,
                                  ferry_sim::segment_start(width) + (source & (width - 1)));
}
template <class T>
inline T __shfl_up_sync(unsigned lanes, T value, unsigned delta, int width = warpSize) {
  const unsigned lane = ferry_sim::lane();
  delta %= warpSize;
  return ferry_sim::value_of_lane(
      lanes, value, lane >= ferry_sim::segment_start(width) + delta ? lane - delta : lane);
}
template <class T>
inline T __shfl_down_sync(unsigned lanes, T value, unsigned delta, int width = warpSize) {
  return ferry_sim::value_of_lane(
      lanes, value, ferry_sim::within_segment(ferry_sim::lane() + delta % warpSize, width));
}
template <class T>
inline T __shfl_xor_sync(unsigned lanes, T value, int bits, int width = warpSize) {
  return ferry_sim::value_of_lane(
      lanes, value, ferry_sim::within_segment(ferry_sim::lane() ^ (bits & (warpSize - 1)), width));
}

inline unsigned __ballot_sync(unsigned lanes, int vote) {
  return ferry_sim::fold_lanes(lanes, vote != 0, 0U, [](unsigned votes, int lane, bool theirs) {
    return votes | unsigned{theirs} << lane;
  });
}
inline int __any_sync(unsigned lanes, int vote) { return __ballot_sync(lanes, vote) != 0; }
inline int __all_sync(unsigned lanes, int vote) { return __ballot_sync(lanes, !vote) == 0; }

template <class T>
unsigned __match_any_sync(unsigned lanes, T value) {
  return ferry_sim::fold_lanes(lanes, value, 0U, [value](unsigned same, int lane, T theirs) {
    return same | unsigned{__builtin_memcmp(&value, &theirs, sizeof value) == 0} << lane;
  });
}
template <class T>
unsigned __match_all_sync(unsigned lanes, T value, int* all_match) {
  const unsigned same = __match_any_sync(lanes, value);
  *all_match = same == __ballot_sync(lanes, 1);
  return *all_match ? lanes : 0;
}
inline int __uni_sync(unsigned lanes, int vote) {
  int is_uniform = 0;
  __match_all_sync(lanes, vote != 0, &is_uniform);
  return is_uniform;
}

#define FERRY_SIM_REDUCE(name, T, start, expression)                           \
  inline T __reduce_##name##_sync(unsigned lanes, T value) {                   \
    return ferry_sim::fold_lanes(lanes, value, T(start),                       \
                                 [](T a, int, T b) { return T(expression); }); \
  }
FERRY_SIM_REDUCE(add, int, 0, unsigned(a) + b)
FERRY_SIM_REDUCE(add, unsigned, 0, a + b)
FERRY_SIM_REDUCE(min, int, value, b < a ? b : a)
FERRY_SIM_REDUCE(min, unsigned, value, b < a ? b : a)
FERRY_SIM_REDUCE(max, int, value, a < b ? b : a)
FERRY_SIM_REDUCE(max, unsigned, value, a < b ? b : a)
FERRY_SIM_REDUCE(and, unsigned, value, (a & b))
FERRY_SIM_REDUCE(or, unsigned, 0, a | b)
FERRY_SIM_REDUCE(xor, unsigned, 0, a ^ b)

// The forms from before CUDA 9 take whichever lanes are active.
#define FERRY_SIM_OLD_SHUFFLE(name)                                               \
  template <class T>                                                              \
  T name(T value, int which, int width = warpSize, int line = __builtin_LINE()) { \
    return name##_sync(__activemask(line), value, which, width);                  \
  }
FERRY_SIM_OLD_SHUFFLE(__shfl)
FERRY_SIM_OLD_SHUFFLE(__shfl_up)
FERRY_SIM_OLD_SHUFFLE(__shfl_down)
FERRY_SIM_OLD_SHUFFLE(__shfl_xor)
inline unsigned __ballot(int vote, int line = __builtin_LINE()) {
  return __ballot_sync(__activemask(line), vote);
}
inline int __any(int vote, int line = __builtin_LINE()) {
  return __any_sync(__activemask(line), vote);
}
inline int __all(int vote, int line = __builtin_LINE()) {
  return __all_sync(__activemask(line), vote);
}

FERRY_SIM_UNSEEN inline void __nanosleep(unsigned) { ferry_sim::current->poll(); }
FERRY_SIM_UNSEEN inline void __trap() {
  ferry_sim::current->fail(ferry_sim::Failure::trap, "it called __trap()");
}
#ifndef __clang__
inline void __builtin_assume(bool) {}
#endif
inline void __brkpt() { __trap(); }

/// The device's clock runs at 1 GHz.
inline long long clock64() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}
