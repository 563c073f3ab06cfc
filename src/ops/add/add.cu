// Compiles as CUDA C++ and as OpenCL C, with these defined:
//   NUMBER  the element type; unsigned for any integer, so that overflow wraps
//   LANES   how many elements a thread moves in one access
#include <ferry/kernel.h>

typedef struct __attribute__((aligned(LANES * sizeof(NUMBER)))) {
  NUMBER lane[LANES];
} Pack;

// `head` elements come before the first whole pack, and fewer than LANES after the last.
FERRY_KERNEL void ferry_add(FERRY_GLOBAL ferry_u8* sum_bytes, ferry_u64 sum_offset,
                            FERRY_GLOBAL const ferry_u8* a_bytes, ferry_u64 a_offset,
                            FERRY_GLOBAL const ferry_u8* b_bytes, ferry_u64 b_offset,
                            ferry_u64 head, ferry_u64 count) {
  FERRY_GLOBAL NUMBER* const sum = (FERRY_GLOBAL NUMBER*)(sum_bytes + sum_offset);
  FERRY_GLOBAL const NUMBER* const a = (FERRY_GLOBAL const NUMBER*)(a_bytes + a_offset);
  FERRY_GLOBAL const NUMBER* const b = (FERRY_GLOBAL const NUMBER*)(b_bytes + b_offset);
  const ferry_u64 thread = ferry_global_index(0);

  const ferry_u64 first = head + thread * LANES;
  if (first + LANES <= count) {
    // The packs are indexed, since *(Pack*)(a + first) crashes Rusticl 22.3's compiler on bytes.
    Pack total = ((FERRY_GLOBAL const Pack*)(a + head))[thread];
    const Pack other = ((FERRY_GLOBAL const Pack*)(b + head))[thread];
#pragma unroll
    for (int i = 0; i < LANES; ++i) total.lane[i] += other.lane[i];
    ((FERRY_GLOBAL Pack*)(sum + head))[thread] = total;
  } else {
    for (ferry_u64 i = first; i < count; ++i) sum[i] = a[i] + b[i];
  }
  if (thread < head) sum[thread] = a[thread] + b[thread];
}
