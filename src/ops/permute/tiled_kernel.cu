// Compiles as CUDA C++ and as OpenCL C. A block moves one tile in three steps:
//
//   fetch  the input's runs to a stage in shared memory, in aligned chunks of 16 bytes
//   turn   word by word, with any conversion, to a second stage that has the output's order
//   store  the output's runs, in aligned chunks again
//
// A stage's strides equal its array's modulo 16. So fetch and store know nothing of elements, and
// the turn nothing of alignment. tiling.hpp explains the terms, and tiled_kernel.cpp defines the
// constants. Loops stay rolled where that costs no speed, since each new shape waits for the
// compiler.
#include <ferry/kernel.h>

#include "ops/convert/conversion.h"

typedef uint4 Chunk;
#define CHUNK 16

typedef FERRY_GLOBAL ferry_u8* Output;
typedef FERRY_GLOBAL const ferry_u8* Input;
typedef FERRY_IN_SHARED ferry_u8* Stage;

// How far an address lies past a multiple of `unit`: a constant 0 where `alignment` says so.
#define SKEW(address, unit, alignment) ((int)(address) & ((unit)-1) & -(alignment))

// Where a number leads: a byte offset in the source, one in the target, and an index on each axis.
typedef struct {
  ferry_u64 from, to;
  ferry_u32 at[AXES + 1];  // The last counts words along the packed axes.
} Place;

// The number is read in mixed radix, and each of its digits takes steps of its own.
#define DIGIT(extent, ...) ADVANCE(number % (extent), __VA_ARGS__) number /= (extent);
#define TOP_DIGIT(...) ADVANCE(number, __VA_ARGS__)
#define ADVANCE(digit, axis, step, from_step, to_step) \
  place.at[axis] += (digit) * (step);                  \
  place.from += (ferry_u64)(digit) * (from_step);      \
  place.to += (ferry_u64)(digit) * (to_step);
#define FINDER(name, digits)                    \
  FERRY_FUNCTION Place name(ferry_u32 number) { \
    Place place = {0, 0, {0}};                  \
    digits return place;                        \
  }

FINDER(find_tile, TILE_DIGITS)
FINDER(find_in_run, IN_RUN_DIGITS)
FINDER(find_lane, LANE_DIGITS)
FINDER(find_word, WORD_DIGITS)
FINDER(find_step, STEP_DIGITS)
FINDER(find_out_run, OUT_RUN_DIGITS)

typedef struct {
  ferry_u64 in, out;  // Its first byte in each allocation.
  ferry_u32 size[AXES];
  ferry_u32 in_runs, out_runs;
  ferry_u32 scaled_index;  // Its first, along the axis that a conversion goes by.
  bool is_first, is_last;  // Along the output's cut.
  bool exists;             // Tiles are numbered in groups, and the last group may not be full.
} Tile;

FERRY_FUNCTION Tile this_tile(ferry_u64 in_offset, ferry_u64 out_offset) {
  const ferry_u32 counts[] = {TILE_COUNTS};
  const ferry_u32 extents[] = {EXTENTS};
  const ferry_u32 last_extents[] = {LAST_EXTENTS};
  const Place place = find_tile(ferry_block_index(0));
  Tile tile;
  tile.in = in_offset + place.from;
  tile.out = out_offset + place.to;
  tile.is_first = place.at[OUT_CUT] == 0;
  tile.is_last = place.at[OUT_CUT] == counts[OUT_CUT] - 1;
  tile.scaled_index = place.at[SCALED_AXIS] * SCALED_STEP;
  tile.exists = true;
#pragma unroll
  for (int axis = 0; axis < AXES; ++axis) {
    tile.size[axis] = place.at[axis] == counts[axis] - 1 ? last_extents[axis] : extents[axis];
    tile.exists &= place.at[axis] < counts[axis];
  }
  // The other side's cut is the top digit of a run's number, so a smaller tile has the first runs.
  tile.in_runs = IN_CUT == OUT_CUT ? IN_RUNS : IN_RUNS / extents[OUT_CUT] * tile.size[OUT_CUT];
  tile.out_runs = IN_CUT == OUT_CUT ? OUT_RUNS : OUT_RUNS / extents[IN_CUT] * tile.size[IN_CUT];
  return tile;
}

// One of the chunks that cover the input's runs.
typedef struct {
  ferry_u64 from;
  ferry_u32 to;
  bool is_needed;
  bool is_whole;  // The array's first and last may stick out of it.
} Fetch;

FERRY_FUNCTION Fetch find_fetch(Tile tile, ferry_u64 in_offset, ferry_u32 item) {
  const Place run = find_in_run(item / IN_CHUNKS);
  const ferry_u32 start = SKEW(tile.in, CHUNK, IN_ALIGNMENT) + (ferry_u32)run.to;
  const int at = (int)(item % IN_CHUNKS) * CHUNK - SKEW(start, CHUNK, IN_ALIGNMENT);
  Fetch fetch;
  fetch.from = tile.in + run.from + at;
  fetch.to = start + at;
  fetch.is_needed = item < tile.in_runs * IN_CHUNKS && at < (int)tile.size[IN_CUT] * IN_CUT_STRIDE;
  fetch.is_whole =
      fetch.is_needed && (!IS_INPUT_RAGGED || fetch.from - in_offset <= IN_BYTES - CHUNK);
  return fetch;
}

FERRY_FUNCTION void fetch_part(Stage stage, Input in, ferry_u64 in_offset, Fetch fetch) {
#pragma unroll 1
  for (ferry_u32 i = 0; i < CHUNK; ++i) {
    if (fetch.from + i - in_offset < IN_BYTES) stage[fetch.to + i] = in[fetch.from + i];
  }
}

#if defined(__CUDACC_RTC__) && __CUDA_ARCH__ >= 800

// Each miss brings 128 bytes to L2, where the neighbouring tile finds them. That hint came with
// CUDA 11.4.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1104
#define PREFETCH ".L2::128B"
#else
#define PREFETCH ""
#endif

FERRY_FUNCTION void fetch_tile(Stage stage, Input in, ferry_u64 in_offset, Tile tile) {
#pragma unroll 1
  for (ferry_u32 item = ferry_thread_index(0); item < tile.in_runs * IN_CHUNKS; item += THREADS) {
    const Fetch fetch = find_fetch(tile, in_offset, item);
    if (fetch.is_whole) {
      const ferry_u32 to = (ferry_u32)__cvta_generic_to_shared(stage) + fetch.to;
      asm volatile("cp.async.cg.shared.global" PREFETCH " [%0], [%1], 16;" ::"r"(to),
                   "l"(in + fetch.from));
    } else if (fetch.is_needed) {
      fetch_part(stage, in, in_offset, fetch);
    }
  }
  asm volatile("cp.async.wait_all;" ::: "memory");
}

#else

// All of a thread's loads are in flight before it waits for the first.
#define LOADS ((IN_RUNS * IN_CHUNKS + THREADS - 1) / THREADS)

FERRY_FUNCTION void fetch_tile(Stage stage, Input in, ferry_u64 in_offset, Tile tile) {
  Chunk held[LOADS];
#pragma unroll
  for (ferry_u32 i = 0; i < LOADS; ++i) {
    const Fetch fetch = find_fetch(tile, in_offset, i * THREADS + ferry_thread_index(0));
    if (fetch.is_whole) held[i] = *(FERRY_GLOBAL const Chunk*)(in + fetch.from);
  }
#pragma unroll
  for (ferry_u32 i = 0; i < LOADS; ++i) {
    const Fetch fetch = find_fetch(tile, in_offset, i * THREADS + ferry_thread_index(0));
    if (fetch.is_whole) {
      *(FERRY_IN_SHARED Chunk*)(stage + fetch.to) = held[i];
    } else if (fetch.is_needed) {
      fetch_part(stage, in, in_offset, fetch);
    }
  }
}

#endif

// A mask has a bit for each of a lane's steps. This one has those that go less than `distance`
// along one axis. Of that axis's digit only the first few values do, and each stands for `bits`
// steps in a row, a pattern that `repeats` copies along the mask.
#define STEPS_BELOW(distance, step, extent, bits, repeats) \
  (ferry_u32)(((1ul << min(((distance) + (step)-1) / (step), extent) * (bits)) - 1) * (repeats))
#define STEP_LIMIT(axis, ...) inside &= STEPS_BELOW(tile.size[axis] - lane.at[axis], __VA_ARGS__);
#define EXPANDED(macro, ...) macro(__VA_ARGS__)

// The steps that stay inside the tile on all but the packed axes.
FERRY_FUNCTION ferry_u32 steps_inside(Tile tile, Place lane) {
#pragma unroll
  for (int axis = PACKED_AXIS + 1; axis < AXES; ++axis) {
    if (lane.at[axis] >= tile.size[axis]) return 0;
  }
  ferry_u32 inside = ~0u;
  STEP_LIMITS
  return inside;
}

FERRY_FUNCTION ferry_u32 packed_steps_below(int words) {
  return EXPANDED(STEPS_BELOW, (ferry_u32)max(words, 0), PACKED_STEPS);
}

// Where one word of a lane's pack goes at the first step, and at which steps it exists.
typedef struct {
  ferry_u32 to;
  ferry_u32 scaled_index;
  ferry_u32 steps;
  ferry_u32 shift;  // Of the word in its pack, in bits.
} Route;

// A pack is aligned, so it starts `skew` words early, which may be before its run. Route i takes
// the word whose place in the run is i modulo PACK. So lanes in runs of any skew store to the same
// few runs of the output at once, which keeps their banks apart.
FERRY_FUNCTION Route find_route(Tile tile, Place lane, ferry_u32 steps, ferry_u32 skew,
                                ferry_u32 i) {
  const ferry_u32 in_pack = (i + skew) % PACK;
  const int word = (int)(lane.at[AXES] + in_pack - skew);
  const Place place = find_word(word + (PACK - 1) * SLICE);
  const Place bias = find_word((PACK - 1) * SLICE);
  Route route;
  route.shift = in_pack * (32 / PACK);
  route.to = (ferry_u32)(lane.to + place.to - bias.to);
  route.scaled_index =
      tile.scaled_index + lane.at[SCALED_AXIS] + place.at[SCALED_AXIS] - bias.at[SCALED_AXIS];
  route.steps = steps & packed_steps_below((int)tile.size[PACKED_AXIS] * SLICE - word);
  if (word < 0) route.steps &= ~packed_steps_below(1);
  return route;
}

// A narrow word is held in a whole register, since the compiler would otherwise mask it again.
#if IN_WORD_BYTES < 4
typedef ferry_u32 Held;
#define WORD_OF(held, route) ((IN)((held) >> (route).shift))
#else
typedef IN Held;
#define WORD_OF(held, route) (held)
#endif
#if PACK == 1
typedef IN Pack;
#else
typedef ferry_u32 Pack;
#endif

// A batch's tests fit the predicate registers.
#define BATCH 6
#define AT(type, stage, offset) *(FERRY_IN_SHARED type*)((stage) + (offset))

// A step's offsets are constants, so a word takes no arithmetic.
FERRY_FUNCTION void take_steps(Stage to, Stage from, const Route routes[PACK], SCALING_PARAMETERS) {
  ferry_u32 steps = 0;
#pragma unroll
  for (int i = 0; i < PACK; ++i) steps |= routes[i].steps;
#pragma unroll
  for (ferry_u32 first = 0; first < STEPS; first += BATCH) {
    Held held[BATCH];
#pragma unroll
    for (ferry_u32 step = first; step < first + BATCH && step < STEPS; ++step) {
      if (steps >> step & 1) held[step - first] = AT(Pack, from, (ferry_u32)find_step(step).from);
    }
#pragma unroll
    for (int i = 0; i < PACK; ++i) {
#pragma unroll
      for (ferry_u32 step = first; step < first + BATCH && step < STEPS; ++step) {
        const Place place = find_step(step);
        const Scaling scaling =
            scaling_at(routes[i].scaled_index + place.at[SCALED_AXIS], SCALINGS);
        if (routes[i].steps >> step & 1) {
          AT(OUT, to, (int)routes[i].to + (int)place.to) =
              convert_word(WORD_OF(held[step - first], routes[i]), scaling);
        }
      }
    }
  }
}

FERRY_FUNCTION void turn_tile(Stage to, Stage from, Tile tile, SCALING_PARAMETERS) {
#pragma unroll 1
  for (ferry_u32 number = ferry_thread_index(0); number < LANES; number += THREADS) {
#ifdef __CUDACC_RTC__
    // Else it may work out every step's test before the loop, at a register each.
    asm volatile("" : "+r"(number));
#endif
    const Place lane = find_lane(number);
    const ferry_u32 steps = steps_inside(tile, lane);
    if (steps == 0) continue;
    const ferry_u32 start = SKEW(tile.in, CHUNK, IN_ALIGNMENT) + (ferry_u32)lane.from;
    const ferry_u32 skew = SKEW(start, (int)sizeof(Pack), PACK_ALIGNMENT);
    Route routes[PACK];
#pragma unroll
    for (ferry_u32 i = 0; i < PACK; ++i)
      routes[i] = find_route(tile, lane, steps, skew / sizeof(IN), i);
    take_steps(to, from + (start - skew), routes, SCALINGS);
  }
}

// The bytes of a run that this tile writes. Writing part of a sector costs far more than reading
// part of one, so tiles that overlap divide each run between them at a sector.
typedef struct {
  Output to;
  Stage from;
  int begin, end;
  int skew;  // Of the run, within a sector.
} Share;

FERRY_FUNCTION Share find_share(Output out, Stage stage, Tile tile, ferry_u32 number) {
  const Place run = find_out_run(number);
  Share share;
  share.to = out + (tile.out + run.to);
  share.from = stage + (ferry_u32)run.from;
  share.skew = SKEW(tile.out + run.to, SECTOR, OUT_ALIGNMENT);
  share.begin = OVERLAPS && !tile.is_first ? -share.skew & (SECTOR - 1) : 0;
  share.end = OVERLAPS && !tile.is_last ? OUT_STEP + (-(share.skew + OUT_STEP) & (SECTOR - 1))
                                        : (int)tile.size[OUT_CUT] * OUT_CUT_STRIDE;
  return share;
}

// Chunks count from a sector, so that one warp writes both halves of each.
FERRY_FUNCTION void store_chunks(Output out, Stage stage, Tile tile) {
#pragma unroll 1
  for (ferry_u32 item = ferry_thread_index(0); item < tile.out_runs * OUT_CHUNKS; item += THREADS) {
    const Share share = find_share(out, stage, tile, item / OUT_CHUNKS);
    const int first = share.begin - ((share.skew + share.begin) & (SECTOR - 1));
    const int at = first + (int)(item % OUT_CHUNKS) * CHUNK;
    if (at >= share.begin && at + CHUNK <= share.end) {
      *(FERRY_GLOBAL Chunk*)(share.to + at) = *(FERRY_IN_SHARED Chunk*)(share.from + at);
    }
  }
}

FERRY_FUNCTION void store_word(Share share, int at) {
  if (at >= share.begin && at < share.end)
    *(FERRY_GLOBAL OUT*)(share.to + at) = *(FERRY_IN_SHARED OUT*)(share.from + at);
}

// The words before each share's first whole chunk, and those after its last.
FERRY_FUNCTION void store_ends(Output out, Stage stage, Tile tile) {
  const bool has_heads = OUT_ALIGNMENT < CHUNK && (!OVERLAPS || tile.is_first);
  const bool has_tails = HAS_TAILS && (!OVERLAPS || tile.is_last);
  if (!has_heads && !has_tails) return;
  const ferry_u32 words = CHUNK / sizeof(OUT);
#pragma unroll 1
  for (ferry_u32 item = ferry_thread_index(0); item < tile.out_runs * words; item += THREADS) {
    const Share share = find_share(out, stage, tile, item / words);
    const int head = share.begin - ((share.skew + share.begin) & (CHUNK - 1));
    const int tail = share.end - ((share.skew + share.end) & (CHUNK - 1));
    const int word = (int)(item % words * sizeof(OUT));
    if (has_heads && head < share.begin) store_word(share, head + word);
    if (has_tails && tail >= share.begin) store_word(share, tail + word);
  }
}

FERRY_KERNEL void ferry_permute_tiles(FERRY_GLOBAL ferry_u8* FERRY_RESTRICT out,
                                      ferry_u64 out_offset,
                                      FERRY_GLOBAL const ferry_u8* FERRY_RESTRICT in,
                                      ferry_u64 in_offset, FERRY_SHARED_ARRAY(Chunk) room,
                                      KERNEL_SCALING_PARAMETERS) {
  const Tile tile = this_tile(in_offset, out_offset);
  if (!tile.exists) return;
  Stage fetched = (Stage)(FERRY_IN_SHARED Chunk*)room;
  Stage turned = fetched + IN_STAGE_BYTES + SKEW(tile.out, CHUNK, OUT_ALIGNMENT);

  fetch_tile(fetched, in, in_offset, tile);
  ferry_barrier();
  turn_tile(turned, fetched, tile, SCALINGS);
  ferry_barrier();
  store_chunks(out, turned, tile);
  store_ends(out, turned, tile);
}
