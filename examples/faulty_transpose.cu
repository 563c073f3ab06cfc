// A tiled transpose with two faults, and a plain one to hold it against. docs/launch.md finds both.
constexpr int side = 16;

__global__ void plain(float* out, const float* in, int n) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < n && column < n) out[column * n + row] = in[row * n + column];
}

// For an n that is a multiple of the side.
__global__ void tiled(float* out, const float* in, int n) {
  __shared__ float tile[side][side + 1];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int left = blockIdx.x * side;
  const int top = blockIdx.y * side;
  if (left >= n / side) return;
  tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  out[(left + y) * n + top + x] = tile[y][x];
}
