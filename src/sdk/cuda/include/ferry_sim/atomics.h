// Atomics and fences. They are templates, so that a program's own overload, such as the old
// atomicAdd for double, takes precedence.
#pragma once

#include <ferry_sim/intrinsics.h>
#include <ferry_sim/vectors.h>

#include <type_traits>

namespace ferry_sim {

/// Names T if T is one of `Allowed`. As a parameter's type it takes no part in deduction.
template <class T, class... Allowed>
using OneOf = std::enable_if_t<(std::is_same<T, Allowed>::value || ...), T>;

}  // namespace ferry_sim

#define FERRY_SIM_IN_BLOCK(address) static_cast<decltype(address)>(ferry_at_block_scope(address))
#define FERRY_SIM_IN_EACH_SCOPE(DEFINE, name, ...)               \
  DEFINE(name, address, __VA_ARGS__)                             \
  DEFINE(name##_block, FERRY_SIM_IN_BLOCK(address), __VA_ARGS__) \
  DEFINE(name##_system, address, __VA_ARGS__)

#define FERRY_SIM_ATOMIC(name, target, operation, ...)                    \
  template <class T>                                                      \
  __device__ T name(T* address, ferry_sim::OneOf<T, __VA_ARGS__> value) { \
    return __atomic_fetch_##operation(target, value, __ATOMIC_RELAXED);   \
  }
#define FERRY_SIM_EXCHANGE(name, target, ...)                             \
  template <class T>                                                      \
  __device__ T name(T* address, ferry_sim::OneOf<T, __VA_ARGS__> value) { \
    T old;                                                                \
    __atomic_exchange(target, &value, &old, __ATOMIC_RELAXED);            \
    return old;                                                           \
  }
#define FERRY_SIM_COMPARE_AND_SWAP(name, target, ...)                              \
  template <class T>                                                               \
  __device__ T name(T* address, ferry_sim::OneOf<T, __VA_ARGS__> expected,         \
                    ferry_sim::OneOf<T, T> value) {                                \
    __atomic_compare_exchange_n(target, &expected, value, false, __ATOMIC_RELAXED, \
                                __ATOMIC_RELAXED);                                 \
    return expected;                                                               \
  }
// Each element is added atomically, but the vector as a whole is not.
#define FERRY_SIM_ADD_VECTORS(name, target, ...)                          \
  template <class T>                                                      \
  __device__ T name(T* address, ferry_sim::OneOf<T, __VA_ARGS__> value) { \
    for (unsigned i = 0; i < sizeof value / sizeof(float); ++i)           \
      (&value.x)[i] = name(&address->x + i, (&value.x)[i]);               \
    return value;                                                         \
  }

#define FERRY_SIM_WORDS int, unsigned, unsigned long long
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicAdd, add, FERRY_SIM_WORDS, float, double)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ADD_VECTORS, atomicAdd, float2, float4)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicSub, sub, int, unsigned)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicMin, min, FERRY_SIM_WORDS, long long)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicMax, max, FERRY_SIM_WORDS, long long)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicInc, uinc, unsigned)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicDec, udec, unsigned)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicAnd, and, FERRY_SIM_WORDS, long long)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicOr, or, FERRY_SIM_WORDS, long long)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicXor, xor, FERRY_SIM_WORDS, long long)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_EXCHANGE, atomicExch, FERRY_SIM_WORDS, float)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_COMPARE_AND_SWAP, atomicCAS, FERRY_SIM_WORDS, unsigned short)

// These overloads accept an object that converts to a pointer, from which the templates above
// cannot deduce T.
#define FERRY_SIM_CONVERTING(name, ...)                                                            \
  template <class Object, class... Values, class = std::enable_if_t<std::is_class<Object>::value>> \
  __device__ auto name(const Object& address, Values... values)                                    \
      ->decltype(name(+address, values...)) {                                                      \
    return name(+address, values...);                                                              \
  }
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_CONVERTING, atomicAdd, )
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_CONVERTING, atomicSub, )
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_CONVERTING, atomicMin, )
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_CONVERTING, atomicMax, )
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_CONVERTING, atomicInc, )
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_CONVERTING, atomicDec, )
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_CONVERTING, atomicAnd, )
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_CONVERTING, atomicOr, )
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_CONVERTING, atomicXor, )
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_CONVERTING, atomicExch, )
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_CONVERTING, atomicCAS, )

__device__ inline void __threadfence_block() { __nvvm_membar_cta(); }
__device__ inline void __threadfence() { __nvvm_membar_gl(); }
__device__ inline void __threadfence_system() { __nvvm_membar_sys(); }

// The forms that name their order and their scope.

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

#define FERRY_SIM_LIST(...) __VA_ARGS__
#define FERRY_SIM_SCOPED(Result, name, builtin, parameters, ...)                                  \
  template <class T, class Value = std::remove_cv_t<T>>                                           \
  __device__ Result __nv_atomic_##name(T* address, FERRY_SIM_LIST parameters,                     \
                                       int scope = __NV_THREAD_SCOPE_SYSTEM) {                    \
    return static_cast<Result>(scope <= __NV_THREAD_SCOPE_BLOCK                                   \
                                   ? __atomic_##builtin(FERRY_SIM_IN_BLOCK(address), __VA_ARGS__) \
                                   : __atomic_##builtin(address, __VA_ARGS__));                   \
  }
#define FERRY_SIM_VALUE ferry_sim::OneOf<Value, Value> value
#define FERRY_SIM_SCOPED_UPDATE(name)                                                             \
  FERRY_SIM_SCOPED(Value, fetch_##name, fetch_##name, (FERRY_SIM_VALUE, int order), value, order) \
  FERRY_SIM_SCOPED(void, name, fetch_##name, (FERRY_SIM_VALUE, int order), value, order)
FERRY_SIM_SCOPED_UPDATE(add)
FERRY_SIM_SCOPED_UPDATE(sub)
FERRY_SIM_SCOPED_UPDATE(min)
FERRY_SIM_SCOPED_UPDATE(max)
FERRY_SIM_SCOPED_UPDATE(and)
FERRY_SIM_SCOPED_UPDATE(or)
FERRY_SIM_SCOPED_UPDATE(xor)
FERRY_SIM_SCOPED(Value, load_n, load_n, (int order), order)
FERRY_SIM_SCOPED(void, load, load, (Value * result, int order), result, order)
FERRY_SIM_SCOPED(void, store_n, store_n, (FERRY_SIM_VALUE, int order), value, order)
FERRY_SIM_SCOPED(void, store, store, (Value * value, int order), value, order)
FERRY_SIM_SCOPED(Value, exchange_n, exchange_n, (FERRY_SIM_VALUE, int order), value, order)
FERRY_SIM_SCOPED(void, exchange, exchange, (Value * value, Value* old, int order), value, old,
                 order)
FERRY_SIM_SCOPED(bool, compare_exchange_n, compare_exchange_n,
                 (Value * expected, FERRY_SIM_VALUE, bool, int order, int on_failure), expected,
                 value, false, order, on_failure)
FERRY_SIM_SCOPED(bool, compare_exchange, compare_exchange,
                 (Value * expected, Value* value, bool, int order, int on_failure), expected, value,
                 false, order, on_failure)

__device__ inline void __nv_atomic_thread_fence(int order, int scope = __NV_THREAD_SCOPE_SYSTEM) {
  if (order != __NV_ATOMIC_RELAXED)
    scope <= __NV_THREAD_SCOPE_BLOCK ? __threadfence_block() : __threadfence();
}
