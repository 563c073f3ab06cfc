#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "show.h"

namespace cg = cooperative_groups;

__device__ int sum_through_memory(const cg::thread_group& group, int* room, int value) {
  room[group.thread_rank()] = value;
  for (unsigned half = group.size() / 2; half > 0; half /= 2) {
    group.sync();
    if (group.thread_rank() < half) room[group.thread_rank()] += room[group.thread_rank() + half];
  }
  cg::sync(group);
  return room[0];
}

__global__ void grouped(int* out, int which) {
  __shared__ int room[64];
  const cg::thread_block block = cg::this_thread_block();
  const cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  const int t = block.thread_rank();
  switch (which) {
    case 0: out[t] = sum_through_memory(block, room, t); break;
    case 1:
      out[t] = sum_through_memory(cg::tiled_partition(block, 16), room + t / 16 * 16, t);
      break;
    case 2:
      out[t] = tile.meta_group_rank() * 100 + tile.meta_group_size() * 10 + tile.thread_rank();
      break;
    case 3:
      out[t] = tile.shfl(t, 2) + 100 * tile.shfl_down(t, 3) + 10000 * tile.shfl_up(t, 1);
      break;
    case 4:
      out[t] = tile.ballot(t % 3 == 0) + 1000 * tile.any(t == 9) + 10000 * tile.shfl_xor(t, 1);
      break;
    case 5:
      out[t] = cg::reduce(tile, t, cg::plus<int>()) + 1000 * cg::reduce(tile, t, cg::less<int>());
      break;
    case 6: out[t] = cg::inclusive_scan(tile, t) + 1000 * cg::exclusive_scan(tile, t); break;
    case 7:
      if (t % 3 == 1) {
        const cg::coalesced_group active = cg::coalesced_threads();
        out[t] = active.size() * 10000 + active.thread_rank() * 100 + active.shfl(t, 1);
      }
      break;
    case 8: {
      const auto half = cg::binary_partition(cg::tiled_partition<32>(block), t % 5 == 0);
      out[t] = cg::reduce(half, t, cg::plus<int>());
      break;
    }
    case 9: out[t] = tile.shfl(make_int4(0, 0, 0, t), 7).w; break;
    case 10: {
      const auto wide = cg::tiled_partition<64>(block);
      out[t] = cg::reduce(wide, t, cg::plus<int>()) + 10000 * wide.shfl(t, 40);
      break;
    }
    default:
      out[t] = t;
      block.sync();
      cg::memcpy_async(block, room, out, sizeof room);
      cg::wait(block);
      out[t] = room[63 - t];
  }
}

__global__ void rotate(int* values, int rounds) {
  const cg::grid_group grid = cg::this_grid();
  __shared__ int kept[4];
  int value = grid.thread_rank();
  kept[threadIdx.x] = blockIdx.x;
  for (int round = 0; round < rounds; ++round) {
    values[grid.thread_rank()] = value;
    grid.sync();
    value = values[(grid.thread_rank() + 5) % grid.size()];
    grid.sync();
  }
  values[grid.thread_rank()] = value + 100 * kept[0];
}

int main() {
  Output<int> out(64);
  for (int which = 0; which <= 11; ++which) {
    grouped<<<1, dim3(8, 8)>>>(out, which);
    printf("%d", which);
    out.show("");
  }
  int* values = out;
  int rounds = 3;
  void* arguments[] = {&values, &rounds};
  SHOW(cudaLaunchCooperativeKernel((void*)rotate, 16, 4, arguments));
  out.show("grid");
}
