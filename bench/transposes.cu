// A naive, a tiled and a padded transpose, for the checker's speed and for its counts of traffic.
// Usage: transposes naive|tiled|padded ROWS COLUMNS, in multiples of 32. It exits with 0 if right.
#include <cstdlib>
#include <string>

__global__ void naive(float* out, const float* in, int rows, int columns) {
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  out[column * rows + row] = in[row * columns + column];
}

template <int Side, int Padding>
__global__ void tiled(float* out, const float* in, int rows, int columns) {
  __shared__ float tile[Side][Side + Padding];
  const unsigned left = blockIdx.x * Side;
  const unsigned top = blockIdx.y * Side;
  tile[threadIdx.y][threadIdx.x] = in[(top + threadIdx.y) * columns + left + threadIdx.x];
  __syncthreads();
  out[(left + threadIdx.y) * rows + top + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

#ifndef SIDE
#define SIDE 32
#endif

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::string form = argv[1];
  const int rows = atoi(argv[2]);
  const int columns = atoi(argv[3]);
  const size_t count = static_cast<size_t>(rows) * columns;
  constexpr unsigned exact = (1U << 24) - 1;
  auto* const host = static_cast<float*>(malloc(count * sizeof(float)));
  for (size_t i = 0; i < count; ++i) host[i] = static_cast<float>(i & exact);

  float* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, count * sizeof(float));
  cudaMalloc(&out, count * sizeof(float));
  cudaMemcpy(in, host, count * sizeof(float), cudaMemcpyHostToDevice);
  const auto kernel = form == "naive" ? naive : form == "tiled" ? tiled<SIDE, 0> : tiled<SIDE, 1>;
  kernel<<<dim3(columns / SIDE, rows / SIDE), dim3(SIDE, SIDE)>>>(out, in, rows, columns);
  cudaMemcpy(host, out, count * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(in);
  cudaFree(out);

  size_t wrong = 0;
  for (size_t column = 0; column < static_cast<size_t>(columns); ++column) {
    for (size_t row = 0; row < static_cast<size_t>(rows); ++row)
      wrong +=
          host[column * rows + row] != static_cast<float>((row * columns + column) & exact) ? 1 : 0;
  }
  free(host);
  return wrong == 0 ? 0 : 1;
}
