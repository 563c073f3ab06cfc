// Subnormals, the fast functions' domains, and the host's rounding mode.
// nvcc flags: --use_fast_math
#include <cfenv>
#include <string>

#include "edges.h"

/// The fast functions are not exact, so only the kind of result is compared.
__device__ int kind_of(float x) {
  return x != x ? 0 : (isinf(x) ? 1 : x == 0 ? 2 : 3) * (signbit(x) ? -1 : 1);
}

int main(int, char** argv) {
  prints_all = std::string(argv[1]) == "all";
  DIGEST(float, 1, logf(a) < -1000)
  DIGEST(float, 2, a + b)
  DIGEST(float, 2, (a * b))
  DIGEST(float, 2, a < b)
  DIGEST(float, 2, fmaxf(a, b))
  DIGEST(float, 3, fmaf(a, b, c))
  DIGEST(float, 1, double(a))
  DIGEST(float, 1, ceilf(a))
  DIGEST(double, 1, float(a))
  DIGEST(double, 2, (a * b))
  DIGEST(float, 2, kind_of(a / b))
  DIGEST(float, 2, kind_of(powf(a, b)))
  DIGEST(float, 1, kind_of(logf(a)))
  DIGEST(float, 1, kind_of(expf(a)))
  DIGEST(float, 1, kind_of(sqrtf(a)))

  double* values = nullptr;
  Bits* results = nullptr;
  cudaMallocManaged(&values, value_count * sizeof *values);
  cudaMallocManaged(&results, sizeof *results);
  values[0] = 3;
  std::fesetround(FE_UPWARD);
  apply<<<1, 1>>>(results, values, [] __device__(double a, double, double) { return 1 / a; });
  cudaDeviceSynchronize();
  printf("1 / 3 while the host rounds up: %llx\n", *results);
}
