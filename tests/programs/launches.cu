#include "show.h"

#define RUN(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)
#define DEFINE_KERNEL(name, value) \
  __global__ void name(int* out) { *out = value; }

DEFINE_KERNEL(from_macro, 1)
__global__ void declared_first(int*, int value = 2);
__global__ void overloaded(int* out, int) { *out = 3; }
__global__ void overloaded(int* out, float) { *out = 4; }
extern "C" __global__ void with_c_linkage(int out[], const int* optional) {
  *out = optional ? 0 : 5;
}
void static __global__ late_keyword(int* __restrict__ const out) { *out = 6; }

namespace outer {
template <int N, class T, class... More>
__global__ void sum(T* out, More... more) {
  *out = (N + ... + more);
}
template <class T>
__global__ void special(T*) {}
template <>
__global__ void special<int>(int* out) {
  *out = 8;
}
}  // namespace outer

struct Pair {
  int first, second;
};
template <class T>
struct Box {
  T value;
};
__global__ void by_value(int* out, Pair pair, Box<Box<int>> box = {{0}}) {
  pair.first += threadIdx.x;  // Each thread has its own copy.
  out[threadIdx.x] = pair.first + pair.second + box.value.value;
}

// The device gets its bytes, and runs neither constructor nor destructor.
struct Counted {
  int* count;
  explicit Counted(int* at) : count(at) {}
  Counted(const Counted& other) : count(other.count) {}
  ~Counted() { count = nullptr; }
};
__global__ void count(Counted counted) { atomicAdd(counted.count++, 1); }
__global__ void by_reference(int& total) { total += 11; }
__global__ void named(int* out) { *out = sizeof __func__; }

template <int blockDim>
__global__ void named_as_built_in(int* out, int more) {
  __builtin_assume(more > 0);
  *out = blockDim + more;
}

template <class Function>
__global__ void for_each(int n, Function function) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    function(i);
}

template <class T>
struct Runner {
  void (*kernel)(T*);
  void operator()(T* out) const { return this->kernel<<<1, 1>>>(out); }
};

using Operation = int (*)(int);
__device__ int twice(int x) { return 2 * x; }
__device__ Operation chosen = twice;
__global__ void apply(int* out, Operation operation) { *out = operation(7); }

__global__ void place(int* out) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[block * 6 + thread] = blockIdx.y * 1000 + blockIdx.z * 100 + threadIdx.y * 10 + threadIdx.z;
}

__global__ void last(int* out) { out[0] = out[1] + out[2] + out[3]; }
__global__ void descend(int* out, int depth) {
  out[depth] = depth * 10;
  if (depth < 3) descend<<<1, 1>>>(out, depth + 1);
  if (depth == 1) last<<<1, 1, 0, cudaStreamTailLaunch>>>(out);
}

template <class T>
struct Printer;
template <class T>
int operator<<(Printer<T>, int x) {
  return x;
}
template <class T>
struct Printer {
  friend int operator<< <T>(Printer, int);
};

__global__ void declared_first(int* out, int value) { *out = value; }

int main() {
  Output<int> out(12);
  int* const at = out;
  RUN(from_macro, at);
  // clang-format off
  declared_first << <1, 1 >> > (at + 1);
  overloaded
      <<<dim3(1), Box<Box<int>>{{2}}.value.value >> 1,
         0, nullptr>>>
      (at + 2, 0);
  // clang-format on
  VALUE(__LINE__);
  if (at) overloaded<<<1, 1>>>(at + 3, 0.0F);
  with_c_linkage<<<1, 1>>>(at + 4, NULL);
  void (*const kernels[])(int*) = {from_macro, late_keyword};
  kernels[1]<<<1, 1>>>(at + 5);
  ::outer::sum<(8 >> 1)><<<1, 1>>>(at + 6, 1, 2);
  outer::special<<<1, 1>>>(at + 7);
  (*kernels[0])<<<1, 1>>>(at + 8);
  Runner<int>{late_keyword}(at + 9);
  named<<<1, 1>>>(at + 10);
  by_reference<<<1, 1>>>(at[11]);
  out.show("spellings <<<1, 1>>>");

  by_value<<<1, 4>>>(out, {1, 2});
  count<<<3, 5>>>(Counted(at + 4));
  for_each<<<2, 2>>>(5, [=] __device__(int i) { at[5 + i] = i * i; });
  Operation operation = nullptr;
  cudaMemcpyFromSymbol(&operation, chosen, sizeof operation);
  apply<<<1, 1>>>(at + 10, operation);
  int* target = at + 11;
  int value = 21;
  void* arguments[] = {&target, &value};
  SHOW(cudaLaunchKernel(reinterpret_cast<void*>(declared_first), 1, 1, arguments, 0, nullptr));
  out.show("arguments");

  cudaLaunchConfig_t launch = {};
  launch.gridDim = launch.blockDim = 1;
  SHOW(cudaLaunchKernelEx(&launch, named_as_built_in<3>, at + 4, 1.5));
  descend<<<1, 1>>>(out, 1);
  out.show("from a kernel");

  Output<int> places(24);
  const dim3 blockDim(1, 2, 3);
  place<<<dim3(1, 2, 2), blockDim>>>(places);
  places.show("places");
  VALUE(Printer<int>() << 3);
}
