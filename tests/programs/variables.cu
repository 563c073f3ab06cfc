#include "show.h"

struct Point {
  float x, y;
};
__device__ int counter = 5, spare[2] = {1, 2};
static __constant__ Point corners[2];
__managed__ int visits = 1;
namespace tables {
__device__ __constant__ int primes[] = {2, 3, 5};
}
template <class T>
__device__ T by_type;
extern __shared__ int everywhere[];
extern __shared__ int everywhere[];

__global__ void use(int* out) {
  out[0] = counter++ + spare[1];
  out[1] = corners[1].y * tables::primes[2];
  out[2] = by_type<int>;
  ++visits;
}

template <class T>
__device__ T* dynamic() {
  extern __shared__ __align__(16) unsigned char bytes[];
  return reinterpret_cast<T*>(&bytes);
}

template <int N>
__global__ void reverse(int* out) {
  static __shared__ int first[N], second[N];
  __shared__ union {
    int whole;
    short half[2];
  } word;
  extern __shared__ int rows[][2];
  const int t = threadIdx.x;
  first[t] = t + 10 * blockIdx.x;
  second[t] = 100;
  rows[t / 2][t % 2] = 1000 * t;
  if (t == 0) word.whole = 0x10000;
  __syncthreads();
  const auto mirrored = [=] { return everywhere[N - 1 - t] + dynamic<int>()[0]; };
  out[blockIdx.x * N + t] = first[N - 1 - t] + second[0] * word.half[1] + mirrored();
}

struct Shape {
  __device__ virtual int sides() const = 0;
  __device__ virtual ~Shape() {}
};
struct Polygon : Shape {
  __device__ explicit Polygon(int count) : count_{count} {}
  __device__ int sides() const override { return count_; }
  int count_;
};
__global__ void create(Shape** shape) { *shape = new Polygon(6); }
__global__ void consume(Shape* shape, int* out) {
  int* const block = static_cast<int*>(malloc(sizeof(int)));
  *block = shape->sides();
  out[3] = *block;
  void* const past_the_heap = malloc(64 << 20);
  out[4] = past_the_heap == nullptr;
  if (past_the_heap) printf("%p\n", past_the_heap);
  free(past_the_heap);
  free(block);
  delete shape;
}

__global__ void number_cells(char* cells, size_t pitch, size_t slice) {
  cells[threadIdx.z * slice + threadIdx.y * pitch + threadIdx.x] +=
      threadIdx.y * 10 + threadIdx.z * 50;
}

void show_pitched() {
  char cells[2][2][3] = {{{1, 2, 3}, {1, 2, 3}}, {{1, 2, 3}, {1, 2, 3}}};
  char* plane = nullptr;
  size_t pitch = 0;
  cudaMallocPitch(&plane, &pitch, 3, 2);
  VALUE(pitch);
  cudaMemcpy2D(plane, pitch, cells, 3, 3, 2, cudaMemcpyHostToDevice);
  cudaMemset2D(plane, pitch, 7, 1, 2);
  number_cells<<<1, dim3(3, 2)>>>(plane, pitch, 0);
  cudaMemcpy2D(cells, 3, plane, pitch, 3, 2, cudaMemcpyDeviceToHost);

  cudaPitchedPtr volume;
  cudaMalloc3D(&volume, make_cudaExtent(3, 2, 2));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(cells, 3, 3, 2);
  copy.dstPtr = volume;
  copy.extent = make_cudaExtent(3, 2, 2);
  copy.kind = cudaMemcpyHostToDevice;
  SHOW(cudaMemcpy3D(&copy));
  number_cells<<<1, dim3(3, 2, 2)>>>(static_cast<char*>(volume.ptr), volume.pitch,
                                     volume.pitch * 2);
  std::swap(copy.srcPtr, copy.dstPtr);
  copy.srcPos = copy.dstPos = make_cudaPos(1, 0, 1);
  copy.extent = make_cudaExtent(2, 2, 1);
  copy.kind = cudaMemcpyDeviceToHost;
  SHOW(cudaMemcpy3D(&copy));
  for (int i = 0; i < 12; ++i) printf("%d%c", cells[i / 6][i / 3 % 2][i % 3], i < 11 ? ' ' : '\n');
}

int main() {
  Output<int> out(8);
  const Point corner{3, 4};
  int value = 9;
  SHOW(cudaMemcpyToSymbol(corners, &corner, sizeof corner, sizeof corner));
  SHOW(cudaMemcpyToSymbol(by_type<int>, &value, sizeof value));
  use<<<1, 1>>>(out);
  Shape** slot = nullptr;
  cudaMalloc(&slot, sizeof(Shape*));
  Shape* shape = nullptr;
  create<<<1, 1>>>(slot);
  cudaMemcpy(&shape, slot, sizeof(Shape*), cudaMemcpyDeviceToHost);
  consume<<<1, 1>>>(shape, out);
  out.show("variables");
  VALUE(visits);

  void* address = nullptr;
  size_t bytes = 0;
  cudaGetSymbolAddress(&address, counter);
  SHOW(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDeviceToHost));
  VALUE(value);
  cudaGetSymbolSize(&bytes, tables::primes);
  VALUE(bytes);

  reverse<4><<<2, 4, 4 * sizeof(int)>>>(out);
  out.show("shared");
  show_pitched();
}
