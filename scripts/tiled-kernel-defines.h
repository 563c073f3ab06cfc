// For the linter: constants of tiled_kernel.cu that transpose 16383 x 32769 bytes, and use all of
// its code.
#define IN ferry_u8
#define OUT ferry_u8
#define SCALED_AXIS 0
#define SCALED_STEP 96
#define AXES 2
#define IN_BYTES 536854527ul
#define THREADS 256
#define SECTOR 32
#define TILE_COUNTS 342, 64
#define EXTENTS 96, 287
#define LAST_EXTENTS 33, 255
#define TILE_DIGITS                   \
  DIGIT(64u, 1, 1u, 8388864ul, 256ul) \
  DIGIT(114u, 0, 1u, 96ul, 1572768ul) TOP_DIGIT(0, 114u, 10944ul, 179295552ul)
#define OUT_STEP 256
#define IN_CUT 0
#define IN_CUT_STRIDE 1
#define IN_RUNS 287
#define IN_ALIGNMENT 1
#define IN_CHUNKS 7
#define IN_RUN_DIGITS TOP_DIGIT(1, 1u, 32769ul, 113ul)
#define IS_INPUT_RAGGED true
#define IN_STAGE_BYTES 32448
#define LANES 1148
#define STEPS 24
#define STEP_LIMITS STEP_LIMIT(0, 4u, 24u, 1u, 1u)
#define LANE_DIGITS DIGIT(4u, 0, 1u, 1ul, 287ul) TOP_DIGIT(1, 1u, 113ul, 1ul)
#define STEP_DIGITS TOP_DIGIT(0, 4u, 4ul, 1148ul)
#define OUT_CUT 1
#define OUT_CUT_STRIDE 1
#define OUT_RUNS 96
#define OUT_ALIGNMENT 1
#define OUT_CHUNKS 20
#define OUT_RUN_DIGITS TOP_DIGIT(0, 1u, 287ul, 16383ul)
#define HAS_TAILS true
#define OVERLAPS true
