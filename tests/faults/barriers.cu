// Barriers and warp operations that not all of their threads reach, or that are left out.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "cases.h"
#include "device_array.h"

namespace cg = cooperative_groups;

constexpr unsigned all_lanes = 0xffffffff;

__global__ void branch_by_role(int* out, bool fixed) {
  if ((fixed ? blockIdx.x : threadIdx.x) % 2 == 0) {
    out[global_index()] = 1;
    __syncthreads();  // different_barriers: barrier-divergence
  } else {
    __syncthreads();  // different_barriers: barrier-divergence
    out[global_index()] = 1;
  }
}
CASE(different_barriers) {
  DeviceArray<int> out(128);
  branch_by_role<<<2, 64>>>(out, fixed);
  return all_are(out.download(), 1);
}

__global__ void stride_over(int* values, int count, bool fixed) {
  const int end = fixed ? (count + 63) / 64 * 64 : count;
  for (int i = threadIdx.x; i < end; i += 64) {
    if (i < count) values[i] += 1;
    __syncthreads();  // loop_counts: barrier-divergence
  }
  __syncthreads();  // loop_counts: barrier-divergence
}
CASE(loop_counts) {
  DeviceArray<int> values(100);
  stride_over<<<1, 64>>>(values, 100, fixed);
  return all_are(values.download(), 1);
}

__global__ void two_phases(int* values, int active, bool fixed) {
  const int t = threadIdx.x;
  if (t < active) values[t] += 1;
  if (t < active || fixed) __syncthreads();  // skipped_barrier: barrier-divergence
  values[t] *= 2;
  __syncthreads();  // skipped_barrier: barrier-divergence
}
CASE(skipped_barrier) {
  DeviceArray<int> values(64, 1);
  two_phases<<<1, 64>>>(values, 32, fixed);
  return values.at(0) == 4 && values.at(63) == 2;
}

// Unlike threads that return early, those that skip this barrier go on to the code after it.
__global__ void guard_the_barrier(int* values, int active, bool fixed) {
  const int t = threadIdx.x;
  if (t < active || fixed) {
    values[t] += 1;
    __syncthreads();  // skipped_only_barrier: barrier-divergence
  }
  values[t] *= 2;
}
CASE(skipped_only_barrier) {
  DeviceArray<int> values(64, 1);
  guard_the_barrier<<<1, 64>>>(values, 40, fixed);
  return all_are(values.download(), 4);
}

__global__ void reverse_prefix(int* values, int count) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  if (t >= count) return;
  tile[t] = values[t];
  __syncthreads();
  values[t] = tile[count - 1 - t];
}
CASE(early_return) {
  DeviceArray<int> values(counting(40));
  reverse_prefix<<<1, 64>>>(values, 40);
  return values.at(0) == 39;
}

__global__ void spread_first(int* out, unsigned mask) {
  int value = out[threadIdx.x];
  if (threadIdx.x < 16) {
    value = __shfl_sync(mask, value, 0);  // mask_too_wide: barrier-divergence
  }
  __syncthreads();  // mask_too_wide: barrier-divergence
  out[threadIdx.x] = value;
}
CASE(mask_too_wide) {
  DeviceArray<int> out(counting(32));
  spread_first<<<1, 32>>>(out, fixed ? 0xffff : all_lanes);
  return out.at(15) == 0 && out.at(16) == 16;
}

__global__ void vote(unsigned* out, unsigned mask) {
  out[threadIdx.x] = __ballot_sync(mask, 1);  // caller_not_in_mask: barrier-divergence
}
CASE(caller_not_in_mask) {
  DeviceArray<unsigned> out(32);
  vote<<<1, 32>>>(out, fixed ? all_lanes : 0xffff);
  return all_are(out.download(), all_lanes);
}

// Unlike __syncthreads, a __syncwarp meets any other that has its mask.
__global__ void meet_across_branches(int* values) {
  if (threadIdx.x == 0) {
    values[0] = 5;
    __syncwarp();
  } else {
    __syncwarp();
    values[threadIdx.x] = values[0];
  }
}
CASE(syncwarp_in_branches) {
  DeviceArray<int> values(32);
  meet_across_branches<<<1, 32>>>(values);
  return all_are(values.download(), 5);
}

__global__ void count_in_range(int* total, int count) {
  const int i = global_index();
  const unsigned mask = __ballot_sync(all_lanes, i < count);
  if (i < count) {
    const int lanes = __popc(__ballot_sync(mask, 1));
    if (i % 32 == 0) atomicAdd(total, lanes);
  }
  __syncthreads();
}
CASE(mask_from_ballot) {
  DeviceArray<int> total(1);
  count_in_range<<<1, 64>>>(total, 50);
  return total.at(0) == 50;
}

__global__ void sum_by_tiles(int* total) {
  __shared__ int sums[8];
  const cg::thread_block block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<16>(block);
  const int sum = cg::reduce(tile, static_cast<int>(block.thread_rank()), cg::plus<int>());
  if (tile.thread_rank() == 0) sums[tile.meta_group_rank()] = sum;
  block.sync();
  if (tile.meta_group_rank() != 0) return;
  for (unsigned half = 4; half > 0; half /= 2) {
    if (tile.thread_rank() < half) sums[tile.thread_rank()] += sums[tile.thread_rank() + half];
    tile.sync();
  }
  if (tile.thread_rank() == 0) *total = sums[0];
}
CASE(groups_and_tiles) {
  DeviceArray<int> total(1);
  sum_by_tiles<<<1, 128>>>(total);
  return total.at(0) == 127 * 64;
}

__global__ void sum_in_lockstep(int* total, bool fixed) {
  __shared__ int room[64];
  const int t = threadIdx.x;
  room[t] = t;
  __syncthreads();
  if (t >= 32) return;
  volatile int* sums = room;
  for (int half = 32; half > 0; half /= 2) {
    const int sum = sums[t] + sums[t + half];  // volatile_reduction: implicit-warp-sync
    if (fixed) __syncwarp();
    sums[t] = sum;  // volatile_reduction: implicit-warp-sync
    if (fixed) __syncwarp();
  }
  if (t == 0) *total = sums[0];
}
CASE(volatile_reduction) {
  DeviceArray<int> total(1);
  sum_in_lockstep<<<1, 64>>>(total, fixed);
  return total.at(0) == 2016;
}

__global__ void share_in_warp(int* out, bool fixed) {
  __shared__ volatile int leaders[2];
  const int warp = threadIdx.x / 32;
  if (threadIdx.x % 32 == 0) leaders[warp] = 7;  // volatile_broadcast: implicit-warp-sync
  if (fixed) __syncwarp();
  out[threadIdx.x] = leaders[warp];  // volatile_broadcast: implicit-warp-sync
}
CASE(volatile_broadcast) {
  DeviceArray<int> out(64);
  share_in_warp<<<1, 64>>>(out, fixed);
  return all_are(out.download(), 7);
}
