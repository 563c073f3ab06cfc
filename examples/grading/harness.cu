// The teacher's half of an assignment: count the values that are above a limit.
#include <vector>

// The submission's. Both pointers are to device memory, and `count` starts at 0.
void count_above(int* count, const int* values, int size, int limit);

int main() {
  std::vector<int> host(1000);
  for (size_t i = 0; i < host.size(); ++i) host[i] = static_cast<int>(i * 7 % 100);
  int* values = nullptr;
  int* count = nullptr;
  cudaMalloc(&values, host.size() * sizeof(int));
  cudaMalloc(&count, sizeof(int));
  cudaMemcpy(values, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemset(count, 0, sizeof(int));

  count_above(count, values, static_cast<int>(host.size()), 89);

  int got = 0;
  cudaMemcpy(&got, count, sizeof got, cudaMemcpyDeviceToHost);
  cudaFree(values);
  cudaFree(count);
  printf("%d\n", got);
}
