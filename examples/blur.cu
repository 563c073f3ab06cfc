// A box blur, as CUDA C++ and as OpenCL C. A block reads its patch of the image once, with a border
// of `radius`, into shared memory. Past the image's edge, the nearest pixel stands in.
#include <ferry/kernel.h>

FERRY_FUNCTION int nearest(int index, int size) {
  return index < 0 ? 0 : index < size ? index : size - 1;
}

FERRY_KERNEL void blur(FERRY_GLOBAL float* out, FERRY_GLOBAL const float* in, int width, int height,
                       int radius, FERRY_SHARED_ARRAY(float) tile) {
  const int block_width = (int)ferry_block_size(0);
  const int block_height = (int)ferry_block_size(1);
  const int left = (int)ferry_block_index(0) * block_width;
  const int top = (int)ferry_block_index(1) * block_height;
  const int x = (int)ferry_thread_index(0);
  const int y = (int)ferry_thread_index(1);
  const int tile_width = block_width + 2 * radius;

  for (int row = y; row < block_height + 2 * radius; row += block_height) {
    const ferry_i64 line = (ferry_i64)nearest(top + row - radius, height) * width;
    for (int col = x; col < tile_width; col += block_width) {
      tile[row * tile_width + col] = in[line + nearest(left + col - radius, width)];
    }
  }
  ferry_barrier();  // Before any thread leaves: those outside the image have pixels to load too.
  if (left + x >= width || top + y >= height) return;

  const int side = 2 * radius + 1;
  float sum = 0;
  for (int row = y; row < y + side; ++row) {
    for (int col = x; col < x + side; ++col) sum += tile[row * tile_width + col];
  }
  out[(ferry_i64)(top + y) * width + left + x] = sum / (float)(side * side);
}
