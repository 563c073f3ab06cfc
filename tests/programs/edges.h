// Runs a function of three numbers over every mix of edge values and seeded random ones, and prints
// a digest of the results' bits. With the argument `all`, a program prints each result instead.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <type_traits>
#include <vector>

using Bits = unsigned long long;

constexpr unsigned value_count = 24;
inline bool prints_all = false;

__host__ __device__ constexpr Bits mix(Bits x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9 + 1;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

template <class T>
__host__ __device__ Bits bits_of(T value) {
  // The sign and payload of a double's NaN depend on the order of the operands.
  if constexpr (std::is_same_v<T, double>) {
    if (value != value) return ~0ULL;
  }
  Bits bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
std::vector<T> edge_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values;
  if constexpr (std::is_integral_v<T>) {
    for (const long long each : {0LL, 1LL, -1LL, 2LL, 7LL, -7LL, 31LL, 32LL, 33LL, 64LL,
                                 0x7fff8000LL, 0x807f00ffLL, 0x1000001LL, 0x20000000000001LL})
      values.push_back(T(each));
    values.insert(values.end(), {Limits::max(), T(Limits::max() + Bits{1})});
    while (values.size() < value_count) values.push_back(T(mix(values.size())));
  } else if constexpr (std::is_floating_point_v<T>) {
    values = {0,
              -T(0),
              1,
              -1,
              0.5,
              2.5,
              -3.5,
              300.75,
              -70000.5,
              T(3e9),
              T(-1e19),
              T(2e19),
              Limits::min(),
              -Limits::denorm_min(),
              Limits::max(),
              Limits::infinity(),
              -Limits::infinity(),
              Limits::quiet_NaN(),
              1 + Limits::epsilon(),
              T(6e-8)};
    while (values.size() < value_count) values.push_back(T(int(mix(values.size()))) / T(123456789));
  } else {
    // 16-bit floats and their pairs, by bits that are edges of one format or the other.
    std::vector<std::uint16_t> bits{0,      0x8000, 1,      0x83ff, 0x400,  0x80,   0x3c00,
                                    0xbc01, 0x3f80, 0x3f81, 0x4100, 0x5cb0, 0xc2f7, 0x7bff,
                                    0x7c00, 0xfc00, 0x7e00, 0x7f7f, 0x7f80, 0xff80, 0x7fc0};
    while (bits.size() < value_count) bits.push_back(mix(bits.size()) & 0xbfff);
    values.resize(value_count);
    for (unsigned i = 0; i < value_count; ++i) {
      const unsigned pair = bits[i] | bits[(i * 7 + 3) % value_count] << 16;
      memcpy(static_cast<void*>(&values[i]), &pair, sizeof(T));
    }
  }
  return values;
}

template <class T, class Function>
__global__ void apply(Bits* results, const T* values, Function function) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  results[i] = bits_of(function(values[threadIdx.x], values[blockIdx.x % value_count],
                                values[blockIdx.x / value_count]));
}

template <class T, class Function>
void digest(const char* name, unsigned operands, Function function) {
  const unsigned blocks = operands == 1   ? 1
                          : operands == 2 ? value_count
                                          : value_count * value_count;
  const std::vector<T> edges = edge_values<T>();
  T* values = nullptr;
  Bits* results = nullptr;
  cudaMallocManaged(&values, value_count * sizeof(T));
  cudaMallocManaged(&results, blocks * value_count * sizeof(Bits));
  std::copy(edges.begin(), edges.end(), values);
  apply<<<blocks, value_count>>>(results, values, function);
  Bits sum = cudaDeviceSynchronize();
  for (unsigned i = 0; i < blocks * value_count; ++i) {
    sum = mix(sum ^ results[i]);
    if (prints_all && (operands < 3 || i % 13 == 0)) {
      printf("%s of %llx %llx %llx: %llx\n", name, bits_of(edges[i % value_count]),
             bits_of(edges[i / value_count % value_count]),
             bits_of(edges[i / value_count / value_count]), results[i]);
    }
  }
  printf("%s %08x\n", name, unsigned(sum));
  cudaFree(values);
  cudaFree(results);
}

#define DIGEST(T, operands, ...) \
  digest<T>(#T " " #__VA_ARGS__, operands, [] __device__(T a, T b, T c) { return __VA_ARGS__; });
