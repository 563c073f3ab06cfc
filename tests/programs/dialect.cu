// More of what nvcc and g++ take and clang alone would not, or would give another meaning.
#include <type_traits>
#include <vector>

#include "show.h"

const float length = 2;
const float spacing = 0.25F;
const int cells = length / spacing;

struct Ray {
  float reach = 1;
};

struct Empty {
  __device__ Empty() {}
  int value;
};
struct Holder {
  Empty member;
};
__device__ Holder holder;

struct alignas(64) Line {
  int first;
};

struct Square {
  __device__ double operator()(float x) const { return x * x; }
};

template <class T>
__device__ int kind_of(T) {
  return 1;
}
template <>
int kind_of<int>(int) {
  return 4;
}

template <class Object>
__global__ void declare(int* out) {
  __shared__ Ray ray;
  __shared__ Object object;
  if (threadIdx.x + threadIdx.y == 0) ray.reach = object.reach = blockIdx.x + cells;
  __syncthreads();
  if (blockIdx.x + blockIdx.y + threadIdx.x != 0 || threadIdx.y != 1) return;
  Line* const line = new Line{kind_of(1)};
  holder.member.value = line->first;
  out[0] = ray.reach + object.reach;
  out[1] = holder.member.value;
  out[2] = sizeof(std::invoke_result_t<Square, float>) + gridDim.y;
#ifdef __CUDA_ARCH__
  out[3] = (unsigned)out % 4;
#endif
  delete line;
}

int next() {
  static int count = 0;
  return ++count;
}

struct Pair {
  Pair(int a, const int& b) : first(a), second(b) {}
  int first, second;
};

template <class T>
void show_order(T) {
  printf("%d %d\n", next(), next());
}

__global__ void take(int a, int b) { printf("launch %d %d\n", a, b); }

void evaluate_arguments() {
  const int2 made = make_int2(next(), next());
  const Pair round(next(), next());
  const Pair braced{next(), next()};
  const std::vector<int2> listed{make_int2(next(), next())};
  printf("%d %d %d %d\n", made.x, round.first, braced.first, listed[0].x);
  int device = 7;
  printf("%d %d\n", cudaGetDevice(&device), device);
  show_order(1);
  show_order(1.0);
  take<<<1, 1>>>(next(), next());
  cudaDeviceSynchronize();
}

int main(int argc, char**) {
  Output<int> out(4);
  declare<Ray><<<{2, 3}, {2, 2}>>>(out);
  out.show("declared");
  VALUE(sizeof(decltype(Square()(1))));
  evaluate_arguments();
#ifdef __NVCC__
  const int count = argc > 0 ? 50 : 1;
  for (int round = 0; round < 2; ++round) {
    int zeros[count][2] = {{0}};
    VALUE(zeros[count - 1][1]++);
  }
#endif
}
