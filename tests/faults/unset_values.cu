// Unset values are an error where they are used, at the line of their first load.
#include <cuda_fp16.h>
#include <mma.h>

#include <algorithm>
#include <cstdlib>

#include "cases.h"
#include "device_array.h"

// NOLINTBEGIN(clang-analyzer-core.*,clang-diagnostic-*uninitialized)

__global__ void sum_up(float* out, bool fixed) {
  float sum;
  if (fixed) sum = 0;
  for (int i = 0; i < 3; ++i) sum += 1;  // local_sum: uninitialized-read
  *out = sum;
}

CASE(local_sum) {
  DeviceArray<float> out(1);
  sum_up<<<1, 1>>>(out, fixed);
  return out.at(0) == 3;
}

__global__ void keep_from_last_round(int* out, bool fixed) {
  for (int round = 0; round < 2; ++round) {
    int step;
    if (round == 0 || fixed) step = 1;
    const int copy = step;  // declared_in_loop: uninitialized-read
    *out += copy;
  }
}

CASE(declared_in_loop) {
  DeviceArray<int> out(1);
  keep_from_last_round<<<1, 1>>>(out, fixed);
  return out.at(0) == 2;
}

__global__ void fill_part(int* out, int count) {
  int values[4];
  for (int i = 0; i < count; ++i) values[i] = 1;
  for (const int value : values) *out += value;  // local_element: uninitialized-read
}

CASE(local_element) {
  DeviceArray<int> out(1);
  fill_part<<<1, 1>>>(out, fixed ? 4 : 3);
  return out.at(0) == 4;
}

struct Hit {
  bool is_found;
  double distance;
  unsigned side : 3, is_inside : 1;
};

__device__ __noinline__ Hit search(bool finds) {
  Hit hit;
  hit.is_found = finds;
  hit.side = 2;
  if (finds) hit.distance = 4;
  return hit;
}
__device__ __noinline__ double doubled(Hit hit) {
  return hit.distance * hit.side;  // through_calls: uninitialized-read
}
__global__ void use_hit(double* out, bool fixed) {
  const Hit hit = search(false);
  if (!fixed || hit.is_found) *out = doubled(hit);
}

CASE(through_calls) {
  DeviceArray<double> out(1);
  use_hit<<<1, 1>>>(out, fixed);
  return out.at(0) == 0;
}

enum class Use { branch, address, atomic, print };

__device__ int branches_taken;

template <Use How>
__device__ void use(int value, int* out) {
  if (How == Use::branch && value > 0) branches_taken = 1;
  if (How == Use::address) out[value & 0] = out[value & 1];
  if (How == Use::atomic) atomicAdd(out, value);
  if (How == Use::print) printf("%d\n", value);
}

__global__ void branch_on(int* out, const int* in) {
  use<Use::branch>(*in, out);  // at_a_branch: uninitialized-read
}
__global__ void index_by(int* out, const int* in) {
  use<Use::address>(*in, out);  // in_an_address: uninitialized-read
}
__global__ void add_up(int* out, const int* in) {
  use<Use::atomic>(*in, out);  // in_an_atomic: uninitialized-read
}
__global__ void print(int* out, const int* in) {
  use<Use::print>(*in, out);  // in_printf: uninitialized-read
}

bool launch_on_one(void (*kernel)(int*, const int*), bool is_set) {
  DeviceArray<int> out(2), in(Unset{1});
  if (is_set) cudaMemset(in, 0, sizeof(int));
  kernel<<<1, 1>>>(out, in);
  return out.at(0) == 0;
}

CASE(at_a_branch) { return launch_on_one(branch_on, fixed); }
CASE(in_an_address) { return launch_on_one(index_by, fixed); }
CASE(in_an_atomic) { return launch_on_one(add_up, fixed); }
CASE(in_printf) { return launch_on_one(print, fixed); }

// Arithmetic, choices and functions all work on garbage here, whose results are then left out.
__global__ void drop_garbage(float* out, const float* in, const __half* halves, unsigned count) {
  const float value = in[threadIdx.x];
  const float larger = std::max(value < 0 ? -value : value, __half2float(halves[threadIdx.x]));
  const __half result = __float2half(expf(larger) * 2);
  if (threadIdx.x < count) out[threadIdx.x] = result;
}

CASE(worked_on_and_dropped) {
  DeviceArray<float> in(Unset{4}), out(2);
  DeviceArray<__half> halves(Unset{4});
  cudaMemset(in, 0, 2 * sizeof(float));
  cudaMemset(halves, 0, 2 * sizeof(__half));
  drop_garbage<<<1, 4>>>(out, in, halves, 2);
  return all_are(out.download(), 2.F);
}

__global__ void choose_by(int* out, const int* in) {
  const int value = *in;  // chooses_a_value: uninitialized-read
  int chosen = 0;
  if (value > 0) chosen = out[1];
  *out = chosen;
}

CASE(chooses_a_value) { return launch_on_one(choose_by, fixed); }

__global__ void take_byte(int* out, const unsigned* word, int byte) {
  const unsigned all = *word;  // byte_of_a_word: uninitialized-read
  *out = static_cast<int>(all >> 8 * byte & 0xff) + 1;
}

CASE(byte_of_a_word) {
  DeviceArray<int> out(1);
  DeviceArray<unsigned> word(Unset{1});
  cudaMemset(word, 0, 3);
  take_byte<<<1, 1>>>(out, word, fixed ? 2 : 3);
  return out.at(0) == 1;
}

__global__ void stage(float4* to, const float4* from) {
  __shared__ float4 tile;
  tile = *from;  // copied_twice: uninitialized-read
  *to = tile;
}
__global__ void add_members(float* out, const float4* in, bool fixed) {
  const float4 value = *in;
  *out = value.x + (fixed ? value.z : value.w);
}

CASE(copied_twice) {
  DeviceArray<float4> first(Unset{1}), second(Unset{1}), third(Unset{1});
  DeviceArray<float> out(1);
  cudaMemset(first, 0, 3 * sizeof(float));
  stage<<<1, 1>>>(second, first);
  cudaMemcpy(third, second, sizeof(float4), cudaMemcpyDeviceToDevice);
  add_members<<<1, 1>>>(out, third, fixed);
  return out.at(0) == 0;
}

__global__ void broadcast(int* out, int source) {
  int value;
  if (threadIdx.x == 0) value = 1;
  out[threadIdx.x] = __shfl_sync(~0U, value, source) + 1;  // shuffled: uninitialized-read
}

CASE(shuffled) {
  DeviceArray<int> out(32);
  broadcast<<<1, 32>>>(out, fixed ? 0 : 1);
  return all_are(out.download(), 2);
}

__global__ void sum_some_lanes(int* out, unsigned count, bool fixed) {
  if (threadIdx.x >= count) return;
  int sum = 1;
  for (unsigned step = 16; step != 0; step /= 2) {
    const int other =
        __shfl_down_sync((1U << count) - 1, sum, step);  // absent_lane: barrier-divergence
    if (!fixed || threadIdx.x + step < count) sum += other;
  }
  if (threadIdx.x == 0) *out = sum;
}

CASE(absent_lane) {
  DeviceArray<int> out(1);
  sum_some_lanes<<<1, 32>>>(out, 20, fixed);
  return out.at(0) == 20;
}

__global__ void count_votes(int* out, const int* in) {
  const int count = __syncthreads_count(in[threadIdx.x]);  // counted_vote: uninitialized-read
  if (threadIdx.x == 0) *out = count;
}
__global__ void take_ballot(int* out, const int* in, unsigned wanted) {
  const unsigned votes = __ballot_sync(~0U, in[threadIdx.x]);  // ballot: uninitialized-read
  if (threadIdx.x == 0) *out = __popc(votes & wanted);
}

CASE(counted_vote) {
  DeviceArray<int> out(1), in(Unset{32});
  cudaMemset(in, 0, (fixed ? 32 : 31) * sizeof(int));
  count_votes<<<1, 32>>>(out, in);
  return out.at(0) == 0;
}

CASE(ballot) {
  DeviceArray<int> out(1), in(Unset{32});
  cudaMemset(in, 0, 12 * sizeof(int));
  take_ballot<<<1, 32>>>(out, in, fixed ? 0xfff : ~0U);
  return out.at(0) == 0;
}

__global__ void multiply(float* out, const __half* in, bool fixed) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, __half, row_major> a;
  fragment<matrix_b, 16, 16, 16, __half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> sum;
  if (fixed) fill_fragment(sum, 0);
  load_matrix_sync(a, in, 16);
  load_matrix_sync(b, in, 16);
  mma_sync(sum, a, b, sum);  // accumulator: uninitialized-read
  store_matrix_sync(out, sum, 16, mem_row_major);
}

CASE(accumulator) {
  DeviceArray<float> out(256);
  const DeviceArray<__half> in(256, 1);
  multiply<<<1, 32>>>(out, in, fixed);
  return all_are(out.download(), 16.F);
}

// NOLINTEND(clang-analyzer-core.*,clang-diagnostic-*uninitialized)

CASE(fresh_upload) {
  auto* const host = static_cast<int*>(malloc(64 * sizeof(int)));
  std::fill_n(host, fixed ? 64 : 16, 1);
  DeviceArray<int> data(Unset{64});
  cudaMemcpy(data, host, 64 * sizeof(int), cudaMemcpyHostToDevice);  // fresh_upload: unset-upload
  free(host);
  return true;
}

CASE(upload_with_padding) {
  struct alignas(16) Padded {
    char tag;
    char unused[63];
  };
  auto* const host = new Padded[8];
  for (int i = 0; i < 8; ++i) host[i].tag = 1;
  DeviceArray<Padded> data(Unset{8});
  cudaMemcpy(data, host, 8 * sizeof(Padded), cudaMemcpyHostToDevice);
  delete[] host;
  return true;
}

CASE(fresh_pinned) {
  DeviceArray<int> data(Unset{64});
  int* host = nullptr;
  cudaMallocHost(&host, 64 * sizeof(int));
  memset(host, fixed ? 0xa5 : 0, (fixed ? 64 : 16) * sizeof(int));
  cudaMemcpy(data, host, 64 * sizeof(int), cudaMemcpyHostToDevice);  // fresh_pinned: unset-upload
  cudaFreeHost(host);
  return true;
}

__global__ void multiply_tiles(int* out, int count, bool pads_one) {
  __shared__ int a[8];
  __shared__ int b[8];
  for (int i = 0; i < count; ++i) a[i] = b[i] = 2;
  for (int i = count; i < 8; ++i) a[i] = pads_one ? 0 : 1;
  int sum = 0;
  for (int i = 0; i < 8; ++i) sum += a[i] * b[i];  // integer_times_zero: uninitialized-read
  *out = sum;
}

CASE(integer_times_zero) {
  DeviceArray<int> out(1);
  multiply_tiles<<<1, 1>>>(out, 5, fixed);
  return out.at(0) == 20;
}

__global__ void pack_nibbles(unsigned char* out, bool clears) {
  for (int shift = 0; shift < 8; shift += 4) {
    out[0] = (out[0] & ~(0xf << shift)) | 3 << shift;
    if (clears) out[1] &= ~(0xf << shift);
    out[1] |= 3 << shift;  // packed_by_masks: uninitialized-read
  }
}

CASE(packed_by_masks) {
  DeviceArray<unsigned char> out(Unset{2});
  pack_nibbles<<<1, 1>>>(out, fixed);
  return out.at(0) == 0x33 && out.at(1) == 0x33;
}

__global__ void pick_byte(unsigned char* out, const unsigned* word, const int* shift) {
  *out = (unsigned char)(*word >> *shift);  // picked_by_a_shift: uninitialized-read
}

CASE(picked_by_a_shift) {
  DeviceArray<unsigned> word(Unset{1});
  DeviceArray<unsigned char> out(Unset{1});
  cudaMemset(word, 7, 2);
  pick_byte<<<1, 1>>>(out, word, DeviceArray<int>(std::vector<int>{fixed ? 8 : 16}));
  return out.at(0) == 7;
}
