__global__ void tally(int* count, const int* values, int size, int limit) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < size && values[i] > limit) atomicAdd(count, 1);
}

void count_above(int* count, const int* values, int size, int limit) {
  tally<<<(size + 255) / 256, 256>>>(count, values, size, limit);
}
