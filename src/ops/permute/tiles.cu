// Compiles as CUDA C++ and as OpenCL C, with these defined, all powers of two:
//   WORD, WORDS           an element is WORDS of type WORD, the widest that alignment allows
//   LANES, WIDE_WORD      elements in one access, which divides both axes; LANES words as one type
//   TILE_ROWS, TILE_COLS  a block's share of the input
//   THREADS               a block's size
//   SECTOR                elements in a memory sector, or LANES if writes need no aligning
//
// Writing part of a sector costs far more than reading part of one. So each column of a tile slides
// up the input until its run in the output starts at a sector, and the block reads HALO more rows.
#include <ferry/kernel.h>

typedef struct {
  WORD word[WORDS];
} Element;

// Compilers split a struct's store into its members', so global memory sees only this.
typedef struct {
  WIDE_WORD word[WORDS];
} Bits;

typedef union {
  Bits bits;
  Element lane[LANES];
} Pack;

#define HALO (SECTOR - LANES)
#define STRIDE (THREADS * LANES)
#define READS (((TILE_ROWS + HALO) * TILE_COLS + STRIDE - 1) / STRIDE)
#define WRITES (TILE_ROWS * TILE_COLS / STRIDE)

// Where element first + step * STRIDE lies in lines of `length`. The step's terms are constants.
#define LINE(length) (first / (length) + step * STRIDE / (length))
#define PLACE(length) (first % (length) + step * STRIDE % (length))

FERRY_KERNEL void ferry_transpose(FERRY_GLOBAL ferry_u8* FERRY_RESTRICT out_bytes,
                                  ferry_u64 out_offset,
                                  FERRY_GLOBAL const ferry_u8* FERRY_RESTRICT in_bytes,
                                  ferry_u64 in_offset, ferry_i64 rows, ferry_i64 cols,
                                  ferry_u32 tiles_down) {
  // The odd pitch spreads a column over all banks.
  FERRY_SHARED Element tile[TILE_ROWS + HALO][TILE_COLS + 1];
  FERRY_GLOBAL Element* const out = (FERRY_GLOBAL Element*)(out_bytes + out_offset);
  FERRY_GLOBAL const Element* const in = (FERRY_GLOBAL const Element*)(in_bytes + in_offset);
  const ferry_u32 first = ferry_thread_index(0) * LANES;

  // Neighbouring blocks go down the input, and so along the output's rows.
  const ferry_i64 top = (ferry_i64)(ferry_block_index(0) % tiles_down) * TILE_ROWS - HALO;
  const ferry_i64 left = (ferry_i64)(ferry_block_index(0) / tiles_down) * TILE_COLS;
  const ferry_u32 above = top < 0 ? HALO : 0;  // Rows of the tile that the input does not have.
  const ferry_u32 height =
      (ferry_u32)(rows - top < TILE_ROWS + HALO ? rows - top : TILE_ROWS + HALO) - above;
  const ferry_u32 width = (ferry_u32)(cols - left < TILE_COLS ? cols - left : TILE_COLS);

  // All of a thread's loads are in flight before it waits for the first.
  Pack held[READS] = {{{{0}}}};
  const ferry_i64 read_start = (top + first / TILE_COLS) * cols + left + first % TILE_COLS;
#pragma unroll
  for (ferry_u32 step = 0; step < READS; ++step) {
    const ferry_i64 at = read_start + step * STRIDE / TILE_COLS * cols + step * STRIDE % TILE_COLS;
    if (LINE(TILE_COLS) - above < height && PLACE(TILE_COLS) < width) {
      held[step].bits = *(FERRY_GLOBAL const Bits*)(in + at);
    }
  }
#pragma unroll
  for (ferry_u32 step = 0; step < READS; ++step) {
    if (step >= WRITES && LINE(TILE_COLS) >= TILE_ROWS + HALO) break;
#pragma unroll
    for (int i = 0; i < LANES; ++i)
      tile[LINE(TILE_COLS)][PLACE(TILE_COLS) + i] = held[step].lane[i];
  }
  ferry_barrier();

  const ferry_i64 write_start = left * rows + top;
  const ferry_u32 phase = (ferry_u32)(out_offset / sizeof(Element) + left * rows);
#pragma unroll
  for (ferry_u32 step = 0; step < WRITES; ++step) {
    const ferry_u32 col = LINE(TILE_ROWS);
    const ferry_u32 slide = (phase + col * (ferry_u32)rows) & HALO;
    const ferry_u32 row = PLACE(TILE_ROWS) + HALO - slide;
    Pack pack;
#pragma unroll
    for (int i = 0; i < LANES; ++i) pack.lane[i] = tile[row + i][col];
    if (row - above < height && col < width) {
      *(FERRY_GLOBAL Bits*)(out + (write_start + col * rows + row)) = pack.bits;
    }
  }
}
