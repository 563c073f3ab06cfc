// Atomics, fences, and loads and stores with a cache hint. They are templates, so that a program's
// own overload, such as the old atomicAdd for double, takes precedence.
#pragma once

#include <ferry_sim/current.h>

#include <type_traits>

namespace ferry_sim {

/// T, if it is one of the others. As a parameter's type it takes no part in deduction.
template <class T, class... Allowed>
using OneOf = std::enable_if_t<(std::is_same<T, Allowed>::value || ...), T>;

template <class T, class Change>
FERRY_SIM_UNSEEN T atomically(T* address, Change change, Scope scope = Scope::device,
                              Update update = Update::combine) {
  if (is_checked && current && current->is_observed) {
    current->observe({address, sizeof(T), Access::Kind::atomic, FERRY_SIM_THIS_CALL, false, false,
                      scope, sizeof(T), update});
  }
  T before;
  T after;
  __atomic_load(address, &before, __ATOMIC_RELAXED);
  do {
    after = change(before);
  } while (!__atomic_compare_exchange(address, &before, &after, true, __ATOMIC_SEQ_CST,
                                      __ATOMIC_RELAXED));
  spend_patience(__builtin_memcmp(&before, &after, sizeof(T)) != 0);
  return before;
}

FERRY_SIM_UNSEEN inline void fence(Scope scope) {
  // A block is one thread of the processor.
  scope == Scope::block ? __atomic_signal_fence(__ATOMIC_SEQ_CST)
                        : __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (current && current->is_observed) current->observe_fence(scope);
  spend_patience(false);
}

template <class T>
T load_afresh(const T* address) {
  spend_patience(false);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return *address;
}

}  // namespace ferry_sim

#define FERRY_SIM_IN_EACH_SCOPE(DEFINE, name, ...) \
  DEFINE(name, device, __VA_ARGS__)                \
  DEFINE(name##_block, block, __VA_ARGS__) DEFINE(name##_system, system, __VA_ARGS__)

#define FERRY_SIM_ATOMIC(name, scope, update, result, ...)                       \
  template <class T>                                                             \
  T name(T* address, ferry_sim::OneOf<T, __VA_ARGS__> value) {                   \
    return ferry_sim::atomically(                                                \
        address, [value](T old __attribute__((unused))) -> T { return result; }, \
        ferry_sim::Scope::scope, ferry_sim::Update::update);                     \
  }
#define FERRY_SIM_COMPARE_AND_SWAP(name, scope, ...)                                            \
  template <class T>                                                                            \
  T name(T* address, ferry_sim::OneOf<T, __VA_ARGS__> expected, ferry_sim::OneOf<T, T> value) { \
    return ferry_sim::atomically(                                                               \
        address, [=](T old) { return old == expected ? value : old; }, ferry_sim::Scope::scope, \
        ferry_sim::Update::compare_and_swap);                                                   \
  }

#define FERRY_SIM_WORDS int, unsigned, unsigned long long
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicAdd, combine, old + value, FERRY_SIM_WORDS, float,
                        double)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicSub, combine, old - value, int, unsigned)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicExch, exchange, value, FERRY_SIM_WORDS, float)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicMin, combine, value < old ? value : old,
                        FERRY_SIM_WORDS, long long)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicMax, combine, old < value ? value : old,
                        FERRY_SIM_WORDS, long long)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicInc, combine, old >= value ? 0 : old + 1, unsigned)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicDec, combine,
                        old == 0 || old > value ? value : old - 1, unsigned)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicAnd, combine, (old & value), FERRY_SIM_WORDS,
                        long long)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicOr, combine, old | value, FERRY_SIM_WORDS,
                        long long)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_ATOMIC, atomicXor, combine, old ^ value, FERRY_SIM_WORDS,
                        long long)
FERRY_SIM_IN_EACH_SCOPE(FERRY_SIM_COMPARE_AND_SWAP, atomicCAS, FERRY_SIM_WORDS, unsigned short)

inline void __threadfence_block() { ferry_sim::fence(ferry_sim::Scope::block); }
inline void __threadfence() { ferry_sim::fence(ferry_sim::Scope::device); }
inline void __threadfence_system() { ferry_sim::fence(ferry_sim::Scope::system); }

#define FERRY_SIM_LOAD(name, expression) \
  template <class T>                     \
  T name(const T* address) {             \
    return expression;                   \
  }
FERRY_SIM_LOAD(__ldg, *address)
FERRY_SIM_LOAD(__ldca, *address)
FERRY_SIM_LOAD(__ldcs, *address)
FERRY_SIM_LOAD(__ldlu, *address)
FERRY_SIM_LOAD(__ldcg, ferry_sim::load_afresh(address))
FERRY_SIM_LOAD(__ldcv, ferry_sim::load_afresh(address))

#define FERRY_SIM_STORE(name)                           \
  template <class T>                                    \
  void name(T* address, ferry_sim::OneOf<T, T> value) { \
    *address = value;                                   \
  }
FERRY_SIM_STORE(__stwb)
FERRY_SIM_STORE(__stcg)
FERRY_SIM_STORE(__stcs)
FERRY_SIM_STORE(__stwt)
