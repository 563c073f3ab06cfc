// Loads and stores with a cache hint, and the address spaces that a pointer may be in.
#pragma once

#include <ferry_sim/atomics.h>

#define FERRY_SIM_LOAD(name, before)    \
  template <class T>                    \
  __device__ T name(const T* address) { \
    before;                             \
    return *address;                    \
  }
FERRY_SIM_LOAD(__ldg, )
FERRY_SIM_LOAD(__ldca, )
FERRY_SIM_LOAD(__ldcs, )
FERRY_SIM_LOAD(__ldlu, )
// These loads bypass the L1 cache, so a program may use them to wait for another thread.
FERRY_SIM_LOAD(__ldcg, ferry_spin())
FERRY_SIM_LOAD(__ldcv, ferry_spin())

#define FERRY_SIM_STORE(name)                                      \
  template <class T>                                               \
  __device__ void name(T* address, ferry_sim::OneOf<T, T> value) { \
    *address = value;                                              \
  }
FERRY_SIM_STORE(__stwb)
FERRY_SIM_STORE(__stcg)
FERRY_SIM_STORE(__stcs)
FERRY_SIM_STORE(__stwt)

__device__ inline unsigned __isShared(const void* pointer) {
  return ferry_shared_offset(pointer) != ferry_sim::not_shared;
}
__device__ inline unsigned __isCtaShared(const void* pointer) { return __isShared(pointer); }
__device__ inline unsigned __isClusterShared(const void* pointer) { return __isShared(pointer); }
__device__ inline unsigned __isGridConstant(const void*) { return 0; }
__device__ inline unsigned __isConstant(const void* pointer) { return ferry_is_constant(pointer); }
__device__ inline unsigned __isLocal(const void* pointer) { return ferry_is_local(pointer); }
__device__ inline unsigned __isGlobal(const void* pointer) {
  return !__isShared(pointer) && !__isConstant(pointer) && !__isLocal(pointer);
}

// Programs keep an address in shared memory in 32 bits.
__device__ inline size_t __cvta_generic_to_shared(const void* pointer) {
  return ferry_shared_address(pointer);
}
__device__ inline void* __cvta_shared_to_generic(size_t address) {
  return ferry_shared_pointer(static_cast<unsigned>(address));
}

// CUTLASS and libcu++ declare these two for themselves, as built into nvcc.
extern "C" __device__ inline unsigned __nvvm_get_smem_pointer(void* pointer) {
  return ferry_shared_address(pointer);
}
extern "C" __device__ inline void* __nv_associate_access_property(const void* pointer,
                                                                  unsigned long long) {
  return const_cast<void*>(pointer);
}

#define FERRY_SIM_SAME_ADDRESSES(space)                                     \
  __device__ inline size_t __cvta_generic_to_##space(const void* pointer) { \
    return reinterpret_cast<size_t>(pointer);                               \
  }                                                                         \
  __device__ inline void* __cvta_##space##_to_generic(size_t address) {     \
    return reinterpret_cast<void*>(address);                                \
  }
FERRY_SIM_SAME_ADDRESSES(global)
FERRY_SIM_SAME_ADDRESSES(constant)
FERRY_SIM_SAME_ADDRESSES(grid_constant)
FERRY_SIM_SAME_ADDRESSES(local)
