// For the linter: constants of tiled_kernel.cu that transpose 16383 x 32769 bytes, and use all of
// its code.
#define IN ferry_u8
#define OUT ferry_u8
#define SCALED_AXIS 0
#define AXES 2
#define IN_BYTES 536854527ul
#define THREADS 256
#define SECTOR 32
#define TILE_COUNTS 342, 86
#define EXTENTS 96, 222
#define LAST_EXTENTS 33, 148
#define TILE_DIGITS                   \
  DIGIT(86u, 1, 1u, 6258879ul, 191ul) \
  DIGIT(114u, 0, 1u, 96ul, 1572768ul) TOP_DIGIT(0, 114u, 10944ul, 179295552ul)
#define SCALED_STEP 96
#define OUT_STEP 191
#define IN_CUT 0
#define IN_CUT_STRIDE 1
#define IN_RUNS 222
#define IN_ALIGNMENT 1
#define IN_CHUNKS 7
#define IN_RUN_DIGITS TOP_DIGIT(1, 1u, 32769ul, 113ul)
#define IS_INPUT_RAGGED true
#define IN_STAGE_BYTES 25104
#define IN_WORD_BYTES 1
#define PACK 4
#define PACK_ALIGNMENT 1
#define PACKED_AXIS 0
#define SLICE 1
#define LANES 222
#define LANE_DIGITS TOP_DIGIT(1, 1u, 113ul, 1ul)
#define WORD_DIGITS TOP_DIGIT(0, 1u, 1ul, 239ul)
#define PACKED_STEPS 4u, 25u, 1u, 1u
#define STEP_LIMITS
#define STEPS 25
#define STEP_DIGITS TOP_DIGIT(0, 4u, 4ul, 956ul)
#define OUT_CUT 1
#define OUT_CUT_STRIDE 1
#define OUT_RUNS 96
#define OUT_ALIGNMENT 1
#define OUT_CHUNKS 16
#define OUT_RUN_DIGITS TOP_DIGIT(0, 1u, 239ul, 16383ul)
#define HAS_TAILS true
#define OVERLAPS true
