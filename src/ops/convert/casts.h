// How a kernel reads a number of one type and writes it as another. casts.hpp gives the defines:
//   IN, OUT    the types in memory, where a 16-bit float is a ferry_u16
//   VALUE      the type in which the kernel computes
//   WIDEN      the function here that makes a VALUE of an IN
//   NARROW     and the one that makes an OUT of a VALUE, to the nearest
//   OUT_MIN, OUT_MAX      the range of an integer OUT, as far as a VALUE can reach it
//   VALUE_MAX             of an integer VALUE
#define AS_VALUE(word) ((VALUE)(word))
#define AS_OUT(value) ((OUT)(value))

// A GPU converts between integers and floats at an eighth of the rate at which it adds. Within 2^22
// of this number, a float's last bit is worth 1, so an addition can do the conversion.
#define UNIT_FLOAT 0x1.8p23f

#ifdef FROM_NARROW_INTEGER
FERRY_FUNCTION float from_narrow_integer(int word) {
  return ferry_float_of_bits(ferry_bits_of_float(UNIT_FLOAT) + word) - UNIT_FLOAT;
}
#endif

#ifdef FROM_SIXTEEN_BITS
FERRY_FUNCTION VALUE from_half(ferry_u16 bits) {
  const ferry_half word = {bits};
  return ferry_half_to_float(word);
}

FERRY_FUNCTION VALUE from_bfloat16(ferry_u16 bits) {
  const ferry_bfloat16 word = {bits};
  return ferry_bfloat16_to_float(word);
}
#endif

#ifdef OUT_MAX
FERRY_FUNCTION OUT clamp_integer(VALUE value) {
  return value <= (VALUE)OUT_MIN ? OUT_MIN : value >= (VALUE)OUT_MAX ? OUT_MAX : (OUT)value;
}

#ifndef VALUE_MAX
FERRY_FUNCTION OUT round_to_integer(VALUE value) {
  if (sizeof(OUT) <= 2 && sizeof(VALUE) == 4) {
    // fmax turns a NaN into the lowest number, which is right if that is 0.
    const float number = OUT_MIN != 0 && isnan(value) ? 0 : (float)value;
    return (OUT)ferry_bits_of_float(fmin(fmax(number, (float)OUT_MIN), (float)OUT_MAX) +
                                    UNIT_FLOAT);
  }
  return isnan(value) ? 0 : clamp_integer(rint(value));
}
#endif
#endif

#ifdef TO_SIXTEEN_BITS
// Rounding twice, to float and then to 16 bits, can miss the nearest value. That cannot happen if
// the first step rounds to odd: when inexact, it takes the neighbour whose last bit is 1.
FERRY_FUNCTION float to_odd_float(VALUE value) {
  const float nearest = (float)value;
#ifdef VALUE_MAX
  // Without the fmin, Rusticl takes a cast to float and back to give the integer unchanged.
  const float limit = (float)VALUE_MAX;
  const VALUE back = nearest >= limit ? VALUE_MAX : (VALUE)fmin(nearest, limit);
#else
  const VALUE back = nearest;
  if (sizeof(VALUE) == 4 || isnan(value)) return nearest;
#endif
  const ferry_u32 bits = ferry_bits_of_float(nearest);
  if (back == value || bits % 2 == 1) return nearest;
  return ferry_float_of_bits((value > back) == (value > 0) ? bits + 1 : bits - 1);
}

FERRY_FUNCTION OUT to_half(VALUE value) {
  return ferry_float_to_half(to_odd_float(value)).ferry_bits;
}

FERRY_FUNCTION OUT to_bfloat16(VALUE value) {
  return ferry_float_to_bfloat16(to_odd_float(value)).ferry_bits;
}
#endif
