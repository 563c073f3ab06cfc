// Compiles as CUDA C++ and as OpenCL C, with the defines of casts.h and packs.h, and these:
//   COMBINE         ADD, LEAST or GREATEST
//   IDENTITY        the VALUE that changes no result
//   IS_DOT          whether each element is first multiplied by that of `y`
//   IS_COMPENSATED  whether a thread's running sum also carries its rounding error
//   BATCH           how many packs of one slab a thread has in flight
//   SLABS           and in how many slabs
//   PLACE           a type that can number the elements of a slab
//   IS_ALIGNED      whether each slab starts and ends where a pack does
//   IS_ONE_BATCH    whether one batch is all that a thread has to load
//   IS_ALONE        whether each result comes from one thread, which then needs no shared memory
//   IS_ONE_COLUMN   whether a thread's lanes all belong to one result
//
// A slab is read as lines of `pitch` elements, where the pitch is a multiple of both the columns
// and LANES. So every pack is aligned, however odd the shape, and a thread that goes down the lines
// finds the same column in each lane every time. With 3 columns and 4 lanes:
//
//   thread    0       1       2
//   line 0    . a b c a b c a b c a b     the slab starts one element after a pack does
//   line 1    c a b c a b c a b c a b
//
// The block then folds what its threads have in shared memory. No atomic decides the order.
#include <ferry/kernel.h>

#include "ops/convert/casts.h"
#include "ops/convert/packs.h"

// The 1u keeps a narrow integer from being promoted to an int, which may not overflow.
#define MULTIPLY(a, b) ((VALUE)(1u * (a) * (b)))
#define ADD(a, b) ((a) + (b))
#define LEAST(a, b) ((a) < (b) || (a) != (a) ? (a) : (b))
#define GREATEST(a, b) ((a) > (b) || (a) != (a) ? (a) : (b))

#define KEPT_LANES (IS_ONE_COLUMN ? 1 : LANES)

typedef FERRY_GLOBAL const IN* Input;
typedef FERRY_IN_SHARED VALUE* Room;

// As in kernels.cpp.
typedef struct {
  ferry_u64 slabs, slab_size;
  ferry_u64 pitch;
  ferry_u64 part_size;  // A multiple of the pitch.
  ferry_u64 results;    // Of each part of each slab.
  ferry_u32 windows;    // How many blocks lie side by side along a line.
  ferry_u32 parts;      // And how many one after the other down a slab.
  ferry_u32
      depth_bits;   // A block reads 2^depth_bits lines at once. Its other rows take other slabs.
  ferry_u32 width;  // How many results a block has for a slab.
} Pass;

typedef struct {
  VALUE sum, error;
} Total;

FERRY_FUNCTION Total add_to(Total total, VALUE term) {
  if (IS_ONE_BATCH && IS_ALIGNED) return total.sum = term, total;
  const VALUE sum = COMBINE(total.sum, term);
#if IS_COMPENSATED
  // Knuth's TwoSum.
  const VALUE taken = sum - total.sum;
  total.error += (total.sum - (sum - taken)) + (term - taken);
#endif
  total.sum = sum;
  return total;
}

FERRY_FUNCTION VALUE value_of(Total total) {
#if IS_COMPENSATED
  if (isfinite(total.sum)) return total.sum + total.error;
#endif
  return total.sum;
}

// A batch of narrow integers is summed exactly as integers, so that only its sum needs widening.
#if defined(FROM_NARROW_INTEGER) && !IS_DOT
typedef int Term;
#define TERM_OF(x, y) (x)
#define VALUE_OF_TERM WIDEN
#else
typedef VALUE Term;
#define TERM_OF(x, y) (IS_DOT ? MULTIPLY(WIDEN(x), WIDEN(y)) : WIDEN(x))
#define VALUE_OF_TERM
#endif

// Leaves the result in terms[0].
#define FOLD_PAIRWISE(terms, count)                                                          \
  _Pragma("unroll") for (int last = (count)-1; last > 0; --last)(terms)[last & (last - 1)] = \
      COMBINE((terms)[last & (last - 1)], (terms)[last])

// One slab of the inputs. Places count from the start of the pack in which it begins, which may lie
// before the array.
typedef struct {
  Input x, y;
  PLACE begin, end;
} Slab;

// `start` is where `x` is in its allocation.
FERRY_FUNCTION Slab find_slab(Input x, Input y, ferry_u64 start, ferry_u64 number, Pass pass) {
  // A thread that has run out of slabs reads the last again, so that its loads need no test.
  const ferry_u64 first = min(number, pass.slabs - 1) * (PLACE)pass.slab_size;
  const PLACE skew = IS_ALIGNED ? 0 : (PLACE)(start + first) % LANES;
  const Slab slab = {x + first - skew, y + first - skew, skew, skew + (PLACE)pass.slab_size};
  return slab;
}

// Adds the packs at `at`, `at + step` and so on, if they are whole and start before `stop`.
FERRY_FUNCTION void add_batch(Total totals[SLABS][LANES], const Slab slabs[SLABS], PLACE at,
                              PLACE step, PLACE stop) {
  Pack xs[SLABS][BATCH];
  Pack ys[SLABS][BATCH];
  bool counts[SLABS][BATCH];
#pragma unroll
  for (int i = 0; i < SLABS * BATCH; ++i) {
    const Slab slab = slabs[i / BATCH];
    const PLACE place = at + i % BATCH * step;
    const bool is_whole = IS_ALIGNED || (place >= slab.begin && place + LANES <= slab.end);
    const Pack none = {{0}};
    Pack x = none;
    Pack y = none;
    counts[i / BATCH][i % BATCH] = place < stop && is_whole;
    if (counts[i / BATCH][i % BATCH]) {
      // The packs are indexed, since *(Pack*)(x + place) crashes Rusticl 22.3's compiler on bytes.
      x = ((FERRY_GLOBAL const Pack*)slab.x)[place / LANES];
      if (IS_DOT) y = ((FERRY_GLOBAL const Pack*)slab.y)[place / LANES];
    }
    xs[i / BATCH][i % BATCH] = x;
    ys[i / BATCH][i % BATCH] = y;
  }
#pragma unroll
  for (int i = 0; i < SLABS * LANES; ++i) {
    const int slab = i / LANES;
    const int lane = i % LANES;
    Term terms[BATCH];
#pragma unroll
    for (int line = 0; line < BATCH; ++line) {
      const Term term = TERM_OF(LANE_OF(xs[slab][line], lane), LANE_OF(ys[slab][line], lane));
      terms[line] = IDENTITY == 0 || counts[slab][line] ? term : IDENTITY;
    }
    FOLD_PAIRWISE(terms, BATCH);
    totals[slab][lane] = add_to(totals[slab][lane], VALUE_OF_TERM(terms[0]));
  }
}

// Adds what the slab has of the pack at `at`, if it has only a part.
FERRY_FUNCTION void add_part(Total totals[LANES], Slab slab, PLACE at) {
  if (at >= slab.begin && at + LANES <= slab.end) return;
#pragma unroll
  for (int lane = 0; lane < LANES; ++lane) {
    if (at + lane < slab.begin || at + lane >= slab.end) continue;
    totals[lane] =
        add_to(totals[lane], VALUE_OF_TERM(TERM_OF(slab.x[at + lane], slab.y[at + lane])));
  }
}

// Adds all of a thread's packs: those from `first` to `stop`, `step` apart.
FERRY_FUNCTION void add_packs(Total totals[SLABS][LANES], const Slab slabs[SLABS], PLACE first,
                              PLACE step, PLACE stop) {
#if IS_ONE_BATCH
  add_batch(totals, slabs, first, step, stop);
#else
#pragma unroll 1
  for (PLACE at = first; at < stop; at += BATCH * step) add_batch(totals, slabs, at, step, stop);
#endif
#if !IS_ALIGNED
#pragma unroll
  for (int slab = 0; slab < SLABS; ++slab) {
    const PLACE last = slabs[slab].end / LANES * LANES;
    if (first == 0) add_part(totals[slab], slabs[slab], 0);
    if (last > 0 && last >= first && last < stop && (last - first) % step == 0)
      add_part(totals[slab], slabs[slab], last);
  }
#endif
}

// Folds `count` values to the first `width`, for each of a thread's slabs. `threads` share the
// work.
FERRY_FUNCTION void fold_in_room(Room room, ferry_u32 slab_pitch, ferry_u32 count, ferry_u32 width,
                                 ferry_u32 thread, ferry_u32 threads) {
  ferry_barrier();
  // It starts as a power of two times the width.
  for (count /= 2; count >= width; count /= 2) {
    for (ferry_u32 i = thread; i < count; i += threads) {
#pragma unroll
      for (int slab = 0; slab < SLABS; ++slab) {
        Room value = room + slab * slab_pitch + i;
        *value = COMBINE(*value, value[count]);
      }
    }
    ferry_barrier();
  }
}

FERRY_KERNEL void ferry_fold_rows(FERRY_GLOBAL ferry_u8* out_bytes, ferry_u64 out_offset,
                                  FERRY_GLOBAL const ferry_u8* x_bytes, ferry_u64 x_offset,
                                  FERRY_GLOBAL const ferry_u8* y_bytes, ferry_u64 y_offset,
                                  Pass pass, FERRY_SHARED_ARRAY(VALUE) shared) {
  const ferry_u32 across = ferry_block_size(0);
  const ferry_u32 groups = ferry_block_size(1) >> pass.depth_bits;
  const ferry_u32 group = ferry_thread_index(1) >> pass.depth_bits;
  const ferry_u32 row = ferry_thread_index(1) - (group << pass.depth_bits);
  ferry_u32 window = 0;
  ferry_u32 part = 0;
  ferry_u32 stack = ferry_block_index(0);
  if (pass.windows * pass.parts > 1) {
    window = stack % pass.windows;
    part = stack / pass.windows % pass.parts;
    stack /= pass.windows * pass.parts;
  }
  const ferry_u64 first_slab = (ferry_u64)stack * (groups * SLABS) + group;

  Slab slabs[SLABS];
  Total totals[SLABS][LANES];
#pragma unroll
  for (int slab = 0; slab < SLABS; ++slab) {
    slabs[slab] = find_slab((Input)(x_bytes + x_offset), (Input)(y_bytes + y_offset),
                            x_offset / sizeof(IN), first_slab + slab * groups, pass);
    const Total nothing = {IDENTITY, 0};
#pragma unroll
    for (int lane = 0; lane < LANES; ++lane) totals[slab][lane] = nothing;
  }
  const PLACE pitch = (PLACE)pass.pitch;
  const PLACE slot = ((PLACE)window * across + ferry_thread_index(0)) * LANES;
  const PLACE start = part * (PLACE)pass.part_size;
  const PLACE end = (PLACE)pass.slab_size + (IS_ALIGNED ? 0 : LANES - 1);
  add_packs(totals, slabs, start + row * pitch + slot, pitch << pass.depth_bits,
            slot < pitch ? min(start + (PLACE)pass.part_size, end) : 0);

  const ferry_u32 threads = across << pass.depth_bits;
  const ferry_u32 thread = row * across + ferry_thread_index(0);
  const ferry_u32 slab_pitch = groups * threads * KEPT_LANES;
  Room room = (Room)shared + group * threads * KEPT_LANES;
  VALUE values[SLABS][LANES];
#pragma unroll
  for (int slab = 0; slab < SLABS; ++slab) {
#pragma unroll
    for (int lane = 0; lane < LANES; ++lane) values[slab][lane] = value_of(totals[slab][lane]);
    if (IS_ONE_COLUMN) FOLD_PAIRWISE(values[slab], LANES);
  }
#if !IS_ALONE
#pragma unroll
  for (int i = 0; i < SLABS * KEPT_LANES; ++i)
    room[i / KEPT_LANES * slab_pitch + thread * KEPT_LANES + i % KEPT_LANES] =
        values[i / KEPT_LANES][i % KEPT_LANES];
  fold_in_room(room, slab_pitch, threads * KEPT_LANES, pass.width, thread, threads);
#endif

  const PLACE results = (PLACE)pass.results;
#pragma unroll
  for (int slab = 0; slab < SLABS; ++slab) {
    if (first_slab + slab * groups >= pass.slabs) break;
    FERRY_GLOBAL OUT* const out = (FERRY_GLOBAL OUT*)(out_bytes + out_offset) +
                                  (first_slab + slab * groups) * (pass.parts * results) +
                                  part * results;
    // The lines began that many elements before the slab did.
    const PLACE skew = IS_ONE_COLUMN || IS_ALIGNED ? 0 : slabs[slab].begin % results;
#pragma unroll
    for (int lane = 0; lane < KEPT_LANES; ++lane) {
      const ferry_u32 i = IS_ALONE ? thread * KEPT_LANES + lane : lane * threads + thread;
      const PLACE place = (PLACE)window * pass.width + i;
      if (i >= pass.width || place >= results) continue;
      out[place < skew ? place + results - skew : place - skew] =
          NARROW(IS_ALONE ? values[slab][lane] : room[slab * slab_pitch + i]);
    }
  }
}
