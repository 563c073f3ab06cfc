#include <ferry/kernel.h>

// out = A * x, where A is the five-point Laplacian on a square grid whose edge is held at zero.
FERRY_KERNEL void apply_laplacian(FERRY_GLOBAL float* out, FERRY_GLOBAL const float* x, int side) {
  const int column = (int)ferry_global_index(0);
  const int row = (int)ferry_global_index(1);
  if (column >= side || row >= side) return;
  const int i = row * side + column;
  out[i] = 4 * x[i] - (column > 0 ? x[i - 1] : 0) - (column + 1 < side ? x[i + 1] : 0) -
           (row > 0 ? x[i - side] : 0) - (row + 1 < side ? x[i + side] : 0);
}

// y = a * x + b * y
FERRY_KERNEL void axpby(FERRY_GLOBAL float* y, float a, FERRY_GLOBAL const float* x, float b,
                        int count) {
  const int i = (int)ferry_global_index(0);
  if (i < count) y[i] = a * x[i] + b * y[i];
}
