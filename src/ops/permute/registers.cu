// Compiles as CUDA C++ and as OpenCL C. A thread moves a patch of words by itself, and the shape
// is an argument. With the defines of conversion.h, and these:
//   NUMBER        a type that can number all threads
//   ACROSS, DOWN  the patch's words along the input's innermost axis, and along the output's
//   TURNS         whether those axes differ. If not, DOWN is 1
//
// A patch of more than one word is for OpenCL, where a vector needs no more alignment than its
// lanes.
#include <ferry/kernel.h>

#include "ops/convert/conversion.h"

#define JOIN(a, b) a##b
#define OF_WIDTH(name, width) JOIN(name, width)
#define MOVE_WORD(to, from) *(to) = *(from)
#define MOVE_VECTOR(width, to, from) OF_WIDTH(vstore, width)(OF_WIDTH(vload, width)(0, from), 0, to)

#if ACROSS == 1
#define MOVE_ROW MOVE_WORD
#else
#define MOVE_ROW(to, from) MOVE_VECTOR(ACROSS, to, from)
#endif
#if DOWN == 1
#define MOVE_COLUMN MOVE_WORD
#else
#define MOVE_COLUMN(to, from) MOVE_VECTOR(DOWN, to, from)
#endif

#define MAX_DIGITS 14

// As in registers.cpp. Offsets and steps count words.
typedef struct {
  ferry_u64 extent, from_step, to_step;
  ferry_u32 across_step, down_step;
  ferry_u64 scaled_step;
} Digit;

typedef struct {
  Digit digits[MAX_DIGITS];  // Of a thread's number. Those past the last have extent 0.
  ferry_u64 threads;
  ferry_u64 width, height;  // Of the two innermost axes.
  // Between a patch's rows in the input, and its columns in the output.
  ferry_u64 in_pitch, out_pitch;
  // What a column and a row add to the index that a conversion goes by: 0 or 1.
  ferry_u32 scaled_across, scaled_down;
} Walk;

FERRY_KERNEL void ferry_permute_in_registers(FERRY_GLOBAL ferry_u8* FERRY_RESTRICT out_bytes,
                                             ferry_u64 out_offset,
                                             FERRY_GLOBAL const ferry_u8* FERRY_RESTRICT in_bytes,
                                             ferry_u64 in_offset, Walk walk,
                                             KERNEL_SCALING_PARAMETERS) {
  if (ferry_global_index(0) >= walk.threads) return;
  FERRY_GLOBAL OUT* out = (FERRY_GLOBAL OUT*)(out_bytes + out_offset);
  FERRY_GLOBAL const IN* in = (FERRY_GLOBAL const IN*)(in_bytes + in_offset);
  ferry_u64 left = 0;
  ferry_u64 top = 0;
  ferry_u32 scaled = 0;
  NUMBER number = (NUMBER)ferry_global_index(0);
#pragma unroll
  for (int i = 0; i < MAX_DIGITS; ++i) {
    const Digit digit = walk.digits[i];
    if (digit.extent == 0) break;
    const NUMBER rest = number / (NUMBER)digit.extent;
    const ferry_u64 value = number - rest * (NUMBER)digit.extent;
    number = rest;
    in += value * digit.from_step;
    out += value * digit.to_step;
    left += value * digit.across_step;
    top += value * digit.down_step;
    scaled += (ferry_u32)(value * digit.scaled_step);
  }
#define CONVERTED(word, row, col) \
  convert_word(word,              \
               scaling_at(scaled + (row)*walk.scaled_down + (col)*walk.scaled_across, SCALINGS))

  if (left + ACROSS > walk.width || top + DOWN > walk.height) {
    for (int row = 0; row < DOWN && top + row < walk.height; ++row) {
      for (int col = 0; col < ACROSS && left + col < walk.width; ++col) {
        out[col * walk.out_pitch + row] = CONVERTED(in[row * walk.in_pitch + col], row, col);
      }
    }
    return;
  }
  IN patch[DOWN][ACROSS];
#pragma unroll
  for (int row = 0; row < DOWN; ++row) MOVE_ROW(patch[row], in + row * walk.in_pitch);
#if TURNS
#pragma unroll
  for (int col = 0; col < ACROSS; ++col) {
    OUT line[DOWN];
#pragma unroll
    for (int row = 0; row < DOWN; ++row) line[row] = CONVERTED(patch[row][col], row, col);
    MOVE_COLUMN(out + col * walk.out_pitch, line);
  }
#else
  OUT line[ACROSS];
#pragma unroll
  for (int col = 0; col < ACROSS; ++col) line[col] = CONVERTED(patch[0][col], 0, col);
  MOVE_ROW(out, line);
#endif
}
