// Follows a user's source. clGetKernelArgInfo gives only the name of a typedef or a struct, so a
// kernel made of these macros asks the compiler what that name stands for.

#ifdef __clang__
#define FERRY_IS(T, Number) __builtin_types_compatible_p(T, Number)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define FERRY_IS_FLOATING(T) (FERRY_IS(T, float) || FERRY_IS(T, double))
#else
#define FERRY_IS_FLOATING(T) FERRY_IS(T, float)
#endif
#define FERRY_IS_INTEGER(T, Sign)                                                \
  (FERRY_IS(T, Sign char) || FERRY_IS(T, Sign short) || FERRY_IS(T, Sign int) || \
   FERRY_IS(T, Sign long))
// As in ElementType::Kind.
#define FERRY_KIND(T)                                     \
  (FERRY_IS(T, bool)                                  ? 1 \
   : FERRY_IS(T, char) || FERRY_IS_INTEGER(T, signed) ? 2 \
   : FERRY_IS_INTEGER(T, unsigned)                    ? 3 \
   : FERRY_IS_FLOATING(T)                             ? 4 \
                                                      : 0)
#define FERRY_DESCRIBE(index, T)          \
  ferry_facts[3 * index] = FERRY_KIND(T); \
  ferry_facts[3 * index + 1] = sizeof(T); \
  ferry_facts[3 * index + 2] = __alignof__(T);
#else
#error "the probe needs clang's built-in functions"
#endif
