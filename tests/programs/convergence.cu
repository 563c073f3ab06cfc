// Which lanes are together follows the control flow, wherever the code is written.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "show.h"

namespace cg = cooperative_groups;

__device__ int active() { return __popc(__activemask()); }
__device__ __noinline__ int active_in_a_call() { return __popc(__activemask()); }

__global__ void together(int* out, int which) {
  const int t = threadIdx.x;
  if (which == 0) {
    // The arms differ, or a GPU's compiler would merge them.
    if (t % 4 == 0) {
      atomicAdd(out + t, active());
    } else {
      out[t] = sqrtf(t) >= 0 ? active() : -1;
    }
  } else if (which == 1) {
    if (t % 4 == 0) out[t] = active_in_a_call();
    out[t] += 100 * active_in_a_call();
  } else if (which == 2) {
#pragma unroll 1
    for (int round = 0; round < t % 4; ++round) out[t] = 100 * out[t] + active();
  } else if (which == 4) {
#pragma unroll 1
    for (int round = 0; round < which; ++round) {
      if (t % 4 == round) {
        out[t] = active();
        break;
      }
    }
    out[t] += 100 * active();
  } else {
    if (t % 8 == 7) return;
#pragma unroll 1
    for (int round = 0; round < 3; ++round) {
      if (round != t % 3) atomicAdd(out + t, active());
    }
  }
}

__global__ void talk() {
  const int t = threadIdx.x;
  printf("a%d ", t);
  if (t % 2) printf("b%d ", t);
  for (int i = 0; i < t; ++i) printf("c%d ", t);
  printf("d%d%s", t, t == 3 ? "\n" : " ");
}

__global__ void parts(int* out) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const auto labeled = cg::labeled_partition(warp, (threadIdx.x + 1) * 7 % 3);
  const auto binary = cg::binary_partition(warp, threadIdx.x % 3 == 0);
  out[threadIdx.x] = 1000 * labeled.meta_group_rank() + 100 * labeled.meta_group_size() +
                     10 * binary.meta_group_rank();
  cg::invoke_one(warp, [&] { atomicAdd(out + 32, 1); });
  out[threadIdx.x] += cg::invoke_one_broadcast(warp, [] { return 5; });
}

/// Sums of floats show the order in which they were made.
template <unsigned Size>
__global__ void combine(int* out) {
  const auto block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<Size>(block);
  const float value = __fdiv_rn(1, threadIdx.x * 37 % 64 + 1);
  auto token = block.barrier_arrive();
  block.barrier_wait(std::move(token));  // NOLINT(performance-move-const-arg): as CUDA requires.
  out[threadIdx.x] = __float_as_int(cg::inclusive_scan(tile, value)) % 16 * 100 +
                     __float_as_int(cg::reduce(tile, value, cg::plus<float>())) % 16;
}

int main() {
  Output<int> out(33);
  for (int which = 0; which < 5; ++which) {
    together<<<1, 32>>>(out, which);
    out.show("together");
  }
  talk<<<1, 4>>>();
  parts<<<1, 32>>>(out);
  out.show("parts");
  Output<int> sums(128);
  combine<8><<<1, 128>>>(sums);
  sums.show("8");
  combine<32><<<1, 128>>>(sums);
  sums.show("32");
  combine<128><<<1, 128>>>(sums);
  sums.show("128");
}
