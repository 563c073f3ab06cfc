// For a device whose local memory is ordinary memory. With these defined:
//   WORD, WORDS  an element is WORDS of type WORD, the widest that alignment allows
//   SIDE         a thread turns SIDE x SIDE elements in its registers; over 1 only if WORDS is 1
//
// A row of a thread's square is one vector access, which needs no more alignment than an element.
// The threads of a group cover whole cache lines both ways.
#include <ferry/kernel.h>

#define JOIN(a, b) a##b
#define OF_WIDTH(name, width) JOIN(name, width)
#define LOAD OF_WIDTH(vload, SIDE)
#define STORE OF_WIDTH(vstore, SIDE)

typedef struct {
  WORD word[WORDS];
} Element;

__kernel void ferry_transpose_in_registers(__global uchar* restrict out_bytes, ulong out_offset,
                                           __global const uchar* restrict in_bytes, ulong in_offset,
                                           ulong rows, ulong cols) {
  const ulong left = (ulong)get_global_id(0) * SIDE;
  const ulong top = (ulong)get_global_id(1) * SIDE;
  __global Element* const out = (__global Element*)(out_bytes + out_offset) + left * rows + top;
  __global const Element* const in =
      (__global const Element*)(in_bytes + in_offset) + top * cols + left;

#if SIDE > 1
  if (left + SIDE <= cols && top + SIDE <= rows) {
    WORD square[SIDE][SIDE];
#pragma unroll
    for (int row = 0; row < SIDE; ++row) {
      STORE(LOAD(0, in[row * cols].word), 0, square[row]);
    }
#pragma unroll
    for (int col = 0; col < SIDE; ++col) {
      WORD line[SIDE];
#pragma unroll
      for (int row = 0; row < SIDE; ++row) line[row] = square[row][col];
      STORE(LOAD(0, line), 0, out[col * rows].word);
    }
    return;
  }
#endif
  for (int row = 0; row < SIDE && top + row < rows; ++row) {
    for (int col = 0; col < SIDE && left + col < cols; ++col)
      out[col * rows + row] = in[row * cols + col];
  }
}
