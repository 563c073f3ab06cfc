// Part of <ferry/kernel.h>. Each atomic takes an int, an unsigned or a float in global or shared
// memory, and returns the value that it had. They order no other access.
//
//   ferry_atomic_add(pointer, value), and _min, _max and _exchange
//   ferry_atomic_compare_exchange(pointer, expected, value), which compares bits
//
// The minimum and maximum of floats pass over a NaN, as fmin and fmax do.
#ifdef FERRY_OVERLOAD

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): these are types and address spaces.
#ifdef FERRY_CUDA
#define FERRY_NATIVE(in_cuda, in_opencl) in_cuda
#define FERRY_IN_EACH_SPACE(define) define()
#else
#define FERRY_NATIVE(in_cuda, in_opencl) in_opencl
#define FERRY_IN_EACH_SPACE(define) define(__global) define(__local)
#endif

#define FERRY_NATIVE_ATOMIC(name, space, type, native)                             \
  FERRY_OVERLOAD type name(volatile space type* ferry_at, type ferry_value) {      \
    return native((space type*)ferry_at, ferry_value);                             \
  }

#define FERRY_INTEGER_ATOMICS(space, type)                                                   \
  FERRY_NATIVE_ATOMIC(ferry_atomic_add, space, type, FERRY_NATIVE(atomicAdd, atomic_add))    \
  FERRY_NATIVE_ATOMIC(ferry_atomic_min, space, type, FERRY_NATIVE(atomicMin, atomic_min))    \
  FERRY_NATIVE_ATOMIC(ferry_atomic_max, space, type, FERRY_NATIVE(atomicMax, atomic_max))    \
  FERRY_NATIVE_ATOMIC(ferry_atomic_exchange, space, type, FERRY_NATIVE(atomicExch, atomic_xchg)) \
  FERRY_OVERLOAD type ferry_atomic_compare_exchange(volatile space type* ferry_at,           \
                                                    type ferry_expected, type ferry_value) { \
    return FERRY_NATIVE(atomicCAS, atomic_cmpxchg)((space type*)ferry_at, ferry_expected,    \
                                                   ferry_value);                             \
  }

// Tries again until no other thread has come between. The first guess is zero, since a plain load
// would race with the other threads' atomics.
#define FERRY_LOOPING_ATOMIC(name, space, result)                                             \
  FERRY_OVERLOAD float name(volatile space float* ferry_at, float ferry_value) {              \
    for (float ferry_old = 0;;) {                                                             \
      const float ferry_seen = ferry_atomic_compare_exchange(ferry_at, ferry_old, result);    \
      if (ferry_bits_of_float(ferry_seen) == ferry_bits_of_float(ferry_old)) return ferry_old; \
      ferry_old = ferry_seen;                                                                 \
    }                                                                                         \
  }

#define FERRY_ATOMICS(space)                                                                   \
  FERRY_INTEGER_ATOMICS(space, ferry_i32)                                                      \
  FERRY_INTEGER_ATOMICS(space, ferry_u32)                                                      \
  FERRY_NATIVE_ATOMIC(ferry_atomic_exchange, space, float, FERRY_NATIVE(atomicExch, atomic_xchg)) \
  FERRY_OVERLOAD float ferry_atomic_compare_exchange(volatile space float* ferry_at,           \
                                                     float ferry_expected, float ferry_value) { \
    return ferry_float_of_bits(ferry_atomic_compare_exchange((volatile space ferry_u32*)ferry_at, \
        ferry_bits_of_float(ferry_expected), ferry_bits_of_float(ferry_value)));               \
  }                                                                                            \
  FERRY_NATIVE(FERRY_NATIVE_ATOMIC(ferry_atomic_add, space, float, atomicAdd),                 \
               FERRY_LOOPING_ATOMIC(ferry_atomic_add, space, ferry_old + ferry_value))         \
  FERRY_LOOPING_ATOMIC(ferry_atomic_min, space, fmin(ferry_old, ferry_value))                  \
  FERRY_LOOPING_ATOMIC(ferry_atomic_max, space, fmax(ferry_old, ferry_value))

FERRY_IN_EACH_SPACE(FERRY_ATOMICS)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

#elif defined(FERRY_OPENCL)

// Without overloading, the names stand for OpenCL's own atomics, which take only integers.
#define ferry_atomic_add atomic_add
#define ferry_atomic_min atomic_min
#define ferry_atomic_max atomic_max
#define ferry_atomic_exchange atomic_xchg
#define ferry_atomic_compare_exchange atomic_cmpxchg

#endif
