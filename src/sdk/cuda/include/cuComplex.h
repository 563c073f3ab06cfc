#pragma once

#include <ferry_sim/vectors.h>
#include <math.h>

#define FERRY_SIM_COMPLEX(Z, T, f)                                                  \
  typedef T##2 Z;                                                                   \
  FERRY_SIM_BOTH static __inline__ Z make_##Z(T real, T imaginary) {                \
    return make_##T##2(real, imaginary);                                            \
  }                                                                                 \
  FERRY_SIM_BOTH static __inline__ T cuCreal##f(Z z) { return z.x; }                \
  FERRY_SIM_BOTH static __inline__ T cuCimag##f(Z z) { return z.y; }                \
  FERRY_SIM_BOTH static __inline__ T cuCabs##f(Z z) { return hypot##f(z.x, z.y); }  \
  FERRY_SIM_BOTH static __inline__ Z cuConj##f(Z z) { return make_##Z(z.x, -z.y); } \
  FERRY_SIM_BOTH static __inline__ Z cuCadd##f(Z a, Z b) {                          \
    return make_##Z(a.x + b.x, a.y + b.y);                                          \
  }                                                                                 \
  FERRY_SIM_BOTH static __inline__ Z cuCsub##f(Z a, Z b) {                          \
    return make_##Z(a.x - b.x, a.y - b.y);                                          \
  }                                                                                 \
  FERRY_SIM_BOTH static __inline__ Z cuCmul##f(Z a, Z b) {                          \
    return make_##Z(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                  \
  }                                                                                 \
  FERRY_SIM_BOTH static __inline__ Z cuCfma##f(Z a, Z b, Z c) {                     \
    return cuCadd##f(cuCmul##f(a, b), c);                                           \
  }                                                                                 \
  FERRY_SIM_BOTH static __inline__ Z cuCdiv##f(Z a, Z b) {                          \
    const T size = cuCabs##f(b);                                                    \
    const Z turned = cuCmul##f(a, make_##Z(b.x / size, -b.y / size));               \
    return make_##Z(turned.x / size, turned.y / size);                              \
  }
FERRY_SIM_COMPLEX(cuFloatComplex, float, f)
FERRY_SIM_COMPLEX(cuDoubleComplex, double, )

typedef cuFloatComplex cuComplex;
#define make_cuComplex make_cuFloatComplex
