// What a kernel does to each word that it moves. conversion.hpp gives the defines: those of
// casts.h, and
//   IS_SCALED    whether there are a scale and an offset
//   TABLE_SIZE   if each index of an axis has its own, how many there are. Else 0
// A kernel that only moves words has IN and OUT alone, and they are the same.
#ifdef VALUE
#include "ops/convert/casts.h"
#else
#define IS_SCALED 0
#endif

#if IS_SCALED
#define COEFFICIENT VALUE
#else
#define COEFFICIENT float
#define TABLE_SIZE 0
#endif

typedef struct __attribute__((aligned(2 * sizeof(COEFFICIENT)))) {
  COEFFICIENT scale, offset;
} Scaling;

// Each of these kernels ends with the same three parameters, which it passes on unchanged. Only the
// kernel's own pointer is restrict, since Oclgrind cannot run an inlined function that has one.
#define KERNEL_SCALING_PARAMETERS \
  COEFFICIENT scale, COEFFICIENT offset, FERRY_GLOBAL const ferry_u8 *FERRY_RESTRICT table
#define SCALING_PARAMETERS COEFFICIENT scale, COEFFICIENT offset, FERRY_GLOBAL const ferry_u8 *table
#define SCALINGS scale, offset, table

// The index is clamped, so that a caller can load before it knows whether the word exists.
FERRY_FUNCTION Scaling scaling_at(ferry_u32 index, SCALING_PARAMETERS) {
#if TABLE_SIZE
  return ((FERRY_GLOBAL const Scaling*)table)[min(index, TABLE_SIZE - 1u)];
#else
  const Scaling only = {scale, offset};
  return only;
#endif
}

FERRY_FUNCTION OUT convert_word(IN word, Scaling scaling) {
#if IS_SCALED
  return NARROW(fma(WIDEN(word), scaling.scale, scaling.offset));
#elif defined(VALUE)
  return NARROW(WIDEN(word));
#else
  return word;
#endif
}
