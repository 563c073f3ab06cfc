// Compiles as CUDA C++ and as OpenCL C, with the defines of conversion.h and packs.h, and PACKS,
// which is how many of those a thread has in flight.
#include <ferry/kernel.h>

#include "ops/convert/conversion.h"
#include "ops/convert/packs.h"

typedef struct __attribute__((aligned(LANES * sizeof(OUT)))) {
  OUT lane[LANES];
} OutPack;

// Where an element is along the axis that has a table: at `index`, for `left` more elements.
typedef struct {
  ferry_u32 index;
  ferry_u64 left;
} Cursor;

FERRY_FUNCTION Cursor cursor_at(ferry_u64 element, ferry_u64 stride) {
  Cursor cursor = {0, 0};
#if TABLE_SIZE
  cursor.index = (ferry_u32)(element / stride % TABLE_SIZE);
  cursor.left = stride - element % stride;
#endif
  return cursor;
}

FERRY_FUNCTION Cursor next_cursor(Cursor cursor, ferry_u64 stride) {
  if (--cursor.left == 0) {
    cursor.index = cursor.index + 1 == TABLE_SIZE ? 0 : cursor.index + 1;
    cursor.left = stride;
  }
  return cursor;
}

// `head` elements come before the first whole pack, and fewer than LANES after the last. One index
// of the table's axis lasts for `stride` elements.
FERRY_KERNEL void ferry_convert(FERRY_GLOBAL ferry_u8* out_bytes, ferry_u64 out_offset,
                                FERRY_GLOBAL const ferry_u8* in_bytes, ferry_u64 in_offset,
                                ferry_u64 head, ferry_u64 count, ferry_u64 stride,
                                KERNEL_SCALING_PARAMETERS) {
  FERRY_GLOBAL OUT* const out = (FERRY_GLOBAL OUT*)(out_bytes + out_offset);
  FERRY_GLOBAL const IN* const in = (FERRY_GLOBAL const IN*)(in_bytes + in_offset);
  const ferry_u64 packs = (count - head) / LANES;
  const ferry_u32 threads = ferry_block_size(0);
  const ferry_u64 first = (ferry_u64)ferry_block_index(0) * threads * PACKS + ferry_thread_index(0);

  Pack held[PACKS];
#pragma unroll
  for (ferry_u32 i = 0; i < PACKS; ++i) {
    const ferry_u64 pack = first + (ferry_u64)i * threads;
    if (pack < packs) held[i] = ((FERRY_GLOBAL const Pack*)(in + head))[pack];
  }
#pragma unroll
  for (ferry_u32 i = 0; i < PACKS; ++i) {
    const ferry_u64 pack = first + (ferry_u64)i * threads;
    if (pack >= packs) break;
    Cursor cursor = cursor_at(head + pack * LANES, stride);
    OutPack result;
#pragma unroll
    for (int lane = 0; lane < LANES; ++lane) {
      result.lane[lane] = convert_word(LANE_OF(held[i], lane), scaling_at(cursor.index, SCALINGS));
      cursor = next_cursor(cursor, stride);
    }
    ((FERRY_GLOBAL OutPack*)(out + head))[pack] = result;
  }

  for (ferry_u64 i = ferry_global_index(0); i < count - packs * LANES; i += ferry_global_size(0)) {
    const ferry_u64 at = i < head ? i : i + packs * LANES;
    out[at] = convert_word(in[at], scaling_at(cursor_at(at, stride).index, SCALINGS));
  }
}
