#pragma once

#include <ferry_sim/unseen.h>

// A vector of two or four is aligned to its size, up to 16 bytes.
#define FERRY_SIM_ALIGNED(bytes) __attribute__((aligned((bytes) < 16 ? (bytes) : 16)))
#define FERRY_SIM_VECTOR(Name, alignment, members, parameters, ...) \
  typedef struct FERRY_SIM_ALIGNED(alignment) Name {                \
    members;                                                        \
  } Name;                                                           \
  static __inline__ Name make_##Name parameters {                   \
    const Name vector = {__VA_ARGS__};                              \
    return vector;                                                  \
  }
#define FERRY_SIM_VECTORS(name, T)                                              \
  FERRY_SIM_VECTOR(name##1, sizeof(T), T x, (T x), x)                           \
  FERRY_SIM_VECTOR(name##2, 2 * sizeof(T), T x; T y, (T x, T y), x, y)          \
  FERRY_SIM_VECTOR(name##3, sizeof(T), T x; T y; T z, (T x, T y, T z), x, y, z) \
  FERRY_SIM_VECTOR(name##4, 4 * sizeof(T), T x; T y; T z; T w, (T x, T y, T z, T w), x, y, z, w)

FERRY_SIM_VECTORS(char, signed char)
FERRY_SIM_VECTORS(uchar, unsigned char)
FERRY_SIM_VECTORS(short, short)
FERRY_SIM_VECTORS(ushort, unsigned short)
FERRY_SIM_VECTORS(int, int)
FERRY_SIM_VECTORS(uint, unsigned)
FERRY_SIM_VECTORS(long, long)
FERRY_SIM_VECTORS(ulong, unsigned long)
FERRY_SIM_VECTORS(longlong, long long)
FERRY_SIM_VECTORS(ulonglong, unsigned long long)
FERRY_SIM_VECTORS(float, float)
FERRY_SIM_VECTORS(double, double)

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  FERRY_SIM_INLINED constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 vector) : x(vector.x), y(vector.y), z(vector.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;
