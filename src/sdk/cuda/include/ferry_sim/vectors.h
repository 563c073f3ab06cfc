#pragma once

#include <ferry_sim/keywords.h>

// A vector of two or four is aligned to its size, up to 16 bytes.
#define FERRY_SIM_VECTOR(Name, alignment, members, parameters, ...) \
  typedef struct __align__(alignment) Name { members; }             \
  Name;                                                             \
  FERRY_SIM_BOTH static __inline__ Name make_##Name parameters {    \
    const Name vector = {__VA_ARGS__};                              \
    return vector;                                                  \
  }
#define FERRY_SIM_FOUR(Name, alignment, T) \
  FERRY_SIM_VECTOR(Name, alignment, T x; T y; T z; T w, (T x, T y, T z, T w), x, y, z, w)
#define FERRY_SIM_VECTORS(name, T)                                              \
  FERRY_SIM_VECTOR(name##1, sizeof(T), T x, (T x), x)                           \
  FERRY_SIM_VECTOR(name##2, 2 * sizeof(T), T x; T y, (T x, T y), x, y)          \
  FERRY_SIM_VECTOR(name##3, sizeof(T), T x; T y; T z, (T x, T y, T z), x, y, z) \
  FERRY_SIM_FOUR(name##4, sizeof(T) < 4 ? 4 * sizeof(T) : 16, T)
#define FERRY_SIM_WIDE_VECTORS(name, T) \
  FERRY_SIM_VECTORS(name, T) FERRY_SIM_FOUR(name##4_16a, 16, T) FERRY_SIM_FOUR(name##4_32a, 32, T)

FERRY_SIM_VECTORS(char, signed char)
FERRY_SIM_VECTORS(uchar, unsigned char)
FERRY_SIM_VECTORS(short, short)
FERRY_SIM_VECTORS(ushort, unsigned short)
FERRY_SIM_VECTORS(int, int)
FERRY_SIM_VECTORS(uint, unsigned)
FERRY_SIM_WIDE_VECTORS(long, long)
FERRY_SIM_WIDE_VECTORS(ulong, unsigned long)
FERRY_SIM_WIDE_VECTORS(longlong, long long)
FERRY_SIM_WIDE_VECTORS(ulonglong, unsigned long long)
FERRY_SIM_VECTORS(float, float)
FERRY_SIM_WIDE_VECTORS(double, double)

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 vector) : x(vector.x), y(vector.y), z(vector.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;
