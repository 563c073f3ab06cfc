// Part of <ferry/kernel.h>. 16-bit floats are for storage: load one as a float, compute, and store
// it, which rounds to the nearest, ties to even. No device needs an extension for that.
//
//   ferry_load_half(pointer), ferry_store_half(pointer, value), and the same for bfloat16

// NOLINTBEGIN(modernize-use-using, readability-identifier-naming): OpenCL C reads these too.
typedef struct ferry_half {
  ferry_u16 ferry_bits;
} ferry_half;
typedef struct ferry_bfloat16 {
  ferry_u16 ferry_bits;
} ferry_bfloat16;
// NOLINTEND(modernize-use-using, readability-identifier-naming)

#ifdef FERRY_FUNCTION

FERRY_FUNCTION float ferry_half_to_float(ferry_half ferry_value) {
#ifdef FERRY_CUDA
  float ferry_result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(ferry_result) : "h"(ferry_value.ferry_bits));
  return ferry_result;
#else
  return vload_half(0, (const __private half*)&ferry_value.ferry_bits);
#endif
}

FERRY_FUNCTION ferry_half ferry_float_to_half(float ferry_value) {
  ferry_half ferry_result;
#ifdef FERRY_CUDA
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(ferry_result.ferry_bits) : "f"(ferry_value));
#else
  vstore_half_rte(ferry_value, 0, (__private half*)&ferry_result.ferry_bits);
#endif
  return ferry_result;
}

FERRY_FUNCTION float ferry_bfloat16_to_float(ferry_bfloat16 ferry_value) {
  return ferry_float_of_bits((ferry_u32)ferry_value.ferry_bits << 16);
}

FERRY_FUNCTION ferry_bfloat16 ferry_float_to_bfloat16(float ferry_value) {
  // Adding just under half a step, or half a step to an odd number, rounds ties to even.
  const ferry_u32 ferry_wide = ferry_bits_of_float(ferry_value);
  const ferry_u32 ferry_rounded = ferry_wide + 0x7fffu + (ferry_wide >> 16 & 1);
  ferry_bfloat16 ferry_result;
  ferry_result.ferry_bits = (ferry_u16)(isnan(ferry_value) ? 0x7fffu : ferry_rounded >> 16);
  return ferry_result;
}

// These are macros so that the pointer may be to any memory.
#define ferry_load_half(pointer) ferry_half_to_float(*(pointer))
#define ferry_store_half(pointer, value) ((void)(*(pointer) = ferry_float_to_half(value)))
#define ferry_load_bfloat16(pointer) ferry_bfloat16_to_float(*(pointer))
#define ferry_store_bfloat16(pointer, value) ((void)(*(pointer) = ferry_float_to_bfloat16(value)))

#endif
