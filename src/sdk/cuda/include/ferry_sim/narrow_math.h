// Arithmetic on 16-bit floats, and on pairs of them. Each operation is done in double and rounded
// once.
#pragma once

#include <ferry_sim/narrow.h>
#include <math.h>

namespace ferry_sim {

FERRY_SIM_BOTH inline double saturate(double x) { return x > 1 ? 1 : x > 0 ? x : 0; }
FERRY_SIM_BOTH inline double rectify(double x) { return x <= 0 ? 0 : x; }
FERRY_SIM_BOTH inline bool are_ordered(double a, double b) { return a == a && b == b; }

// As fmin and fmax, with -0 less than +0 on any host.
FERRY_SIM_BOTH inline double lesser(double a, double b) {
  return b < a || a != a || (a == b && __builtin_signbit(b)) ? b : a;
}
FERRY_SIM_BOTH inline double greater(double a, double b) { return -lesser(-a, -b); }

#ifdef __CUDACC__
template <class Value, class Add>
__device__ Value add_atomically(Value* address, Add add) {
  using Bits = std::conditional_t<sizeof(Value) == 2, unsigned short, unsigned>;
  auto* const word = reinterpret_cast<Bits*>(address);
  Bits old = __atomic_load_n(word, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(word, &old, bit_cast<Bits>(add(bit_cast<Value>(old))), false,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return bit_cast<Value>(old);
}
#endif

}  // namespace ferry_sim

// Each macro defines the function `single` from an expression of the doubles a and b, and the
// function `pair`, which applies that to both elements.
#define FERRY_SIM_NARROW_1(Half, single, pair, expression) \
  FERRY_SIM_BOTH inline Half single(Half x) {              \
    const double a = x.wide();                             \
    return expression;                                     \
  }                                                        \
  FERRY_SIM_GIVES(Half##2, pair, (Half##2 a), {single(a.x), single(a.y)})
#define FERRY_SIM_NARROW_2(Result, Half, single, pair, expression) \
  FERRY_SIM_BOTH inline Result single(Half x, Half y) {            \
    const double a = x.wide(), b = y.wide();                       \
    return expression;                                             \
  }                                                                \
  FERRY_SIM_GIVES(Half##2, pair, (Half##2 a, Half##2 b), {single(a.x, b.x), single(a.y, b.y)})
#define FERRY_SIM_NARROW_FMA(Half, suffix, finish)                                      \
  FERRY_SIM_GIVES(Half, __hfma##suffix, (Half a, Half b, Half c),                       \
                  finish(ferry_sim::sticky_multiply_add(a.wide(), b.wide(), c.wide()))) \
  FERRY_SIM_GIVES(Half##2, __hfma2##suffix, (Half##2 a, Half##2 b, Half##2 c),          \
                  {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)})

#define FERRY_SIM_NARROW_ARITHMETIC(Half, name, op)                       \
  FERRY_SIM_NARROW_2(Half, Half, __h##name, __h##name##2, a op b)         \
  FERRY_SIM_NARROW_2(Half, Half, __h##name##_rn, __h##name##2_rn, a op b) \
  FERRY_SIM_NARROW_2(Half, Half, __h##name##_sat, __h##name##2_sat, ferry_sim::saturate(a op b))
#define FERRY_SIM_NARROW_TEST(Half, name, expression)                  \
  FERRY_SIM_NARROW_2(bool, Half, __h##name, __h##name##2, expression)  \
  FERRY_SIM_GIVES(bool, __hb##name##2, (Half##2 a, Half##2 b),         \
                  __h##name(a.x, b.x) && __h##name(a.y, b.y))          \
  FERRY_SIM_GIVES(unsigned, __h##name##2_mask, (Half##2 a, Half##2 b), \
                  (__h##name(a.x, b.x) ? 0xffffU : 0) | (__h##name(a.y, b.y) ? 0xffff0000U : 0))
#define FERRY_SIM_NARROW_COMPARISON(Half, name, op)                         \
  FERRY_SIM_NARROW_TEST(Half, name, ferry_sim::are_ordered(a, b) && a op b) \
  FERRY_SIM_NARROW_TEST(Half, name##u, !ferry_sim::are_ordered(a, b) || a op b)
#define FERRY_SIM_NARROW_FUNCTION(Half, name, expression) \
  FERRY_SIM_NARROW_1(Half, h##name, h2##name, expression)

#ifdef __CUDACC__
#define FERRY_SIM_NARROW_ATOMIC(Value, add)                                                    \
  template <class = void>                                                                      \
  __device__ Value atomicAdd(Value* address, Value value) {                                    \
    return ferry_sim::add_atomically(address, [value](Value old) { return add(old, value); }); \
  }
#else
#define FERRY_SIM_NARROW_ATOMIC(Value, add)
#endif

// clang-format off
#define FERRY_SIM_NARROW_MATH(Half)                                                                \
  FERRY_SIM_NARROW_ARITHMETIC(Half, add, +)                                                        \
  FERRY_SIM_NARROW_ARITHMETIC(Half, sub, -)                                                        \
  FERRY_SIM_NARROW_ARITHMETIC(Half, mul, *)                                                        \
  FERRY_SIM_NARROW_2(Half, Half, __hdiv, __h2div, a / b)                                           \
  FERRY_SIM_NARROW_2(Half, Half, __hmin, __hmin2, ferry_sim::lesser(a, b))                         \
  FERRY_SIM_NARROW_2(Half, Half, __hmax, __hmax2, ferry_sim::greater(a, b))                        \
  FERRY_SIM_NARROW_2(Half, Half, __hmin_nan, __hmin2_nan, ferry_sim::are_ordered(a, b) ? ferry_sim::lesser(a, b) : a + b) \
  FERRY_SIM_NARROW_2(Half, Half, __hmax_nan, __hmax2_nan, ferry_sim::are_ordered(a, b) ? ferry_sim::greater(a, b) : a + b) \
  FERRY_SIM_NARROW_1(Half, __hneg, __hneg2, -a)                                                    \
  FERRY_SIM_NARROW_1(Half, __habs, __habs2, fabs(a))                                               \
  FERRY_SIM_NARROW_FMA(Half, , )                                                                   \
  FERRY_SIM_NARROW_FMA(Half, _sat, ferry_sim::saturate)                                            \
  FERRY_SIM_NARROW_FMA(Half, _relu, ferry_sim::rectify)                                            \
  FERRY_SIM_NARROW_COMPARISON(Half, eq, ==)             FERRY_SIM_NARROW_COMPARISON(Half, ne, !=)  \
  FERRY_SIM_NARROW_COMPARISON(Half, lt, <)              FERRY_SIM_NARROW_COMPARISON(Half, le, <=)  \
  FERRY_SIM_NARROW_COMPARISON(Half, gt, >)              FERRY_SIM_NARROW_COMPARISON(Half, ge, >=)  \
  FERRY_SIM_NARROW_FUNCTION(Half, sqrt, sqrt(a))        FERRY_SIM_NARROW_FUNCTION(Half, rsqrt, 1 / sqrt(a)) \
  FERRY_SIM_NARROW_FUNCTION(Half, rcp, 1 / a)           FERRY_SIM_NARROW_FUNCTION(Half, exp, exp(a)) \
  FERRY_SIM_NARROW_FUNCTION(Half, exp2, exp2(a))        FERRY_SIM_NARROW_FUNCTION(Half, exp10, exp10(a)) \
  FERRY_SIM_NARROW_FUNCTION(Half, log, log(a))          FERRY_SIM_NARROW_FUNCTION(Half, log2, log2(a)) \
  FERRY_SIM_NARROW_FUNCTION(Half, log10, log10(a))      FERRY_SIM_NARROW_FUNCTION(Half, sin, sin(a)) \
  FERRY_SIM_NARROW_FUNCTION(Half, cos, cos(a))          FERRY_SIM_NARROW_FUNCTION(Half, tanh, tanh(a)) \
  FERRY_SIM_NARROW_FUNCTION(Half, tanh_approx, tanh(a)) FERRY_SIM_NARROW_FUNCTION(Half, ceil, ceil(a)) \
  FERRY_SIM_NARROW_FUNCTION(Half, floor, floor(a))      FERRY_SIM_NARROW_FUNCTION(Half, trunc, trunc(a)) \
  FERRY_SIM_NARROW_FUNCTION(Half, rint, rint(a))                                                   \
  FERRY_SIM_GIVES(bool, __hisnan, (Half a), a.wide() != a.wide())                                  \
  FERRY_SIM_GIVES(Half##2, __hisnan2, (Half##2 a), {__hisnan(a.x), __hisnan(a.y)})                 \
  FERRY_SIM_GIVES(int, __hisinf, (Half a), __builtin_isinf_sign(a.wide()))                         \
  FERRY_SIM_GIVES(Half##2, __hcmadd, (Half##2 a, Half##2 b, Half##2 c),                            \
                  {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)),                                \
                   __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))})                                       \
  FERRY_SIM_NARROW_ATOMIC(Half, __hadd)                                                            \
  FERRY_SIM_NARROW_ATOMIC(Half##2, __hadd2)
// clang-format on

#define FERRY_SIM_NARROW_OPERATOR(Value, op, function)                                  \
  FERRY_SIM_GIVES(Value, operator op, (const Value& a, const Value& b), function(a, b)) \
  FERRY_SIM_GIVES(Value&, operator op##=, (Value & a, const Value& b), a = function(a, b))
#define FERRY_SIM_NARROW_STEP(Value, op, function, one)                   \
  FERRY_SIM_GIVES(Value&, operator op, (Value & a), a = function(a, one)) \
  FERRY_SIM_BOTH inline Value operator op(Value& a, int) {                \
    const Value old = a;                                                  \
    op a;                                                                 \
    return old;                                                           \
  }
#define FERRY_SIM_NARROW_RELATION(Value, op, function) \
  FERRY_SIM_GIVES(bool, operator op, (const Value& a, const Value& b), function(a, b))

// `two` and `both` are parts of function names: 2 and b for a pair, and empty for a single value.
#define FERRY_SIM_NARROW_OPERATORS(Value, two, both, one)   \
  FERRY_SIM_NARROW_OPERATOR(Value, +, __hadd##two)          \
  FERRY_SIM_NARROW_OPERATOR(Value, -, __hsub##two)          \
  FERRY_SIM_NARROW_OPERATOR(Value, *, __hmul##two)          \
  FERRY_SIM_NARROW_OPERATOR(Value, /, __h##two##div)        \
  FERRY_SIM_NARROW_STEP(Value, ++, __hadd##two, one)        \
  FERRY_SIM_NARROW_STEP(Value, --, __hsub##two, one)        \
  FERRY_SIM_NARROW_RELATION(Value, ==, __h##both##eq##two)  \
  FERRY_SIM_NARROW_RELATION(Value, !=, __h##both##neu##two) \
  FERRY_SIM_NARROW_RELATION(Value, <, __h##both##lt##two)   \
  FERRY_SIM_NARROW_RELATION(Value, <=, __h##both##le##two)  \
  FERRY_SIM_NARROW_RELATION(Value, >, __h##both##gt##two)   \
  FERRY_SIM_NARROW_RELATION(Value, >=, __h##both##ge##two)  \
  FERRY_SIM_GIVES(Value, operator+, (const Value& a), a)    \
  FERRY_SIM_GIVES(Value, operator-, (const Value& a), __hneg##two(a))
