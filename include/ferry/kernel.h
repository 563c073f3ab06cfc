// One kernel source for CUDA and OpenCL: write OpenCL C's subset of C, with these names for what
// the two languages spell differently. Device::compile supplies this header.
#ifndef FERRY_KERNEL_H
#define FERRY_KERNEL_H

// FERRY_KERNEL           before a kernel's `void`
// FERRY_FUNCTION         before a function that kernels call
// FERRY_GLOBAL           in a pointer to a buffer's elements
// FERRY_RESTRICT         after the * of a pointer that has no alias
// FERRY_SHARED           before an array that a block shares, at the top of a kernel
// FERRY_IN_SHARED        in a pointer into shared memory
// FERRY_SHARED_ARRAY(T)  the type of a parameter that takes ferry::shared<T>(count)
// FERRY_CONSTANT         before a read-only table at file scope
//
// `axis` is 0, 1 or 2. The headers that this one includes at its end describe the 16-bit floats,
// vectors, math, atomics and sums.
//
// For the structs of a Mirror, which plain C++ may declare from the same header:
//
// FERRY_POINTER(T)                a member that points to T; with FERRY_OFFSETS, an offset
// FERRY_ARRAY(T)                  a ferry::Array<T>, with the members data, size and capacity
// FERRY_SPAN(T)                   a std::span<T>, with the members data and size
// FERRY_UNIQUE_PTR(T)             a std::unique_ptr<T>, which a kernel sees as a FERRY_POINTER(T)
// FERRY_SHARED_PTR(T)             a std::shared_ptr<T>, with the member data
// FERRY_OPTIONAL(T)               a std::optional<T>, with the members value and has_value
// FERRY_OPAQUE(T, bytes)          a T that only the host uses, such as a std::string, and its size
// ferry_follow(T, root, pointer)  the T* for such a member; `root` is the Mirror's parameter
// ferry_link(root, address)       the opposite: what to store in such a member
// ferry_claim(array)              adds 1 to the size atomically, and gives the new element's index

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)

#define FERRY_OPENCL 1

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define FERRY_HAS_DOUBLE 1
#endif

// OpenCL C overloads only its own functions, but a compiler that is based on clang lets us too.
#ifdef __clang__
#define FERRY_OVERLOAD static inline __attribute__((overloadable))
#endif

#define FERRY_KERNEL __kernel
#define FERRY_FUNCTION static inline
#define FERRY_GLOBAL __global
#define FERRY_RESTRICT restrict
#define FERRY_SHARED __local
#define FERRY_IN_SHARED __local
#define FERRY_SHARED_ARRAY(T) __local T*
#define FERRY_CONSTANT __constant

typedef char ferry_i8;
typedef long ferry_i64;
typedef unsigned long ferry_u64;

#define ferry_thread_index(axis) ((ferry_u32)get_local_id(axis))
#define ferry_block_index(axis) ((ferry_u32)get_group_id(axis))
#define ferry_block_size(axis) ((ferry_u32)get_local_size(axis))
#define ferry_block_count(axis) ((ferry_u32)get_num_groups(axis))

#define ferry_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define ferry_bits_of_float as_uint
#define ferry_float_of_bits as_float

#define FERRY_ARRAY(T)        \
  struct {                    \
    FERRY_POINTER(T) data;    \
    ferry_u64 size, capacity; \
  }

#elif defined(__CUDACC__)

#define FERRY_CUDA 1
#define FERRY_HAS_DOUBLE 1
#define FERRY_OVERLOAD static __device__ inline

#define FERRY_KERNEL __global__
#define FERRY_FUNCTION static __device__ inline
#define FERRY_GLOBAL
#define FERRY_RESTRICT __restrict__
#define FERRY_SHARED __shared__
#define FERRY_IN_SHARED
#define FERRY_SHARED_ARRAY(T) ferry_shared_array<T>
#define FERRY_CONSTANT __constant__ const

typedef signed char ferry_i8;
typedef long long ferry_i64;
typedef unsigned long long ferry_u64;

// CUDA gives a launch one dynamic shared region, so each array is an offset into it. Every name
// here has the prefix, since a user may well define T.
template <class ferry_element>
struct ferry_shared_array {
  unsigned ferry_offset;

  __device__ operator ferry_element*() const {
    extern __shared__ __align__(16) unsigned char ferry_dynamic_shared[];
    return reinterpret_cast<ferry_element*>(ferry_dynamic_shared + ferry_offset);
  }
};

// ferry_array is left out if the user has a macro with the name of one of its members, since it
// would not compile.
#if !defined(data) && !defined(size) && !defined(capacity) && !defined(begin) && !defined(end)
template <class ferry_element>
struct ferry_array {
  ferry_element* data;
  ferry_u64 size, capacity;

  __device__ ferry_element& operator[](ferry_u64 ferry_index) const { return data[ferry_index]; }
  __device__ ferry_element* begin() const { return data; }
  __device__ ferry_element* end() const { return data + size; }
};
#define FERRY_ARRAY(T) ferry_array<T>
#endif

#define FERRY_AXIS(vector, axis) ((axis) == 0 ? (vector).x : (axis) == 1 ? (vector).y : (vector).z)
#define ferry_thread_index(axis) FERRY_AXIS(threadIdx, axis)
#define ferry_block_index(axis) FERRY_AXIS(blockIdx, axis)
#define ferry_block_size(axis) FERRY_AXIS(blockDim, axis)
#define ferry_block_count(axis) FERRY_AXIS(gridDim, axis)

#define ferry_barrier() __syncthreads()

#define ferry_bits_of_float __float_as_uint
#define ferry_float_of_bits __uint_as_float

#else

#include <ferry/array.hpp>
#include <memory>
#include <optional>
#include <span>

namespace ferry::detail {
template <class T, std::size_t Bytes>
struct Opaque {
  static_assert(sizeof(T) == Bytes && alignof(T) == 8,
                "FERRY_OPAQUE takes a type that is aligned to 8 bytes, and its size");
  using Type = T;
};
}  // namespace ferry::detail

#define FERRY_HAS_DOUBLE 1
#define FERRY_GLOBAL
#define FERRY_ARRAY(T) ::ferry::Array<T>
#define FERRY_SPAN(T) ::std::span<T>
#define FERRY_UNIQUE_PTR(T) ::std::unique_ptr<T>
#define FERRY_SHARED_PTR(T) ::std::shared_ptr<T>
#define FERRY_OPTIONAL(T) ::std::optional<T>
#define FERRY_OPAQUE(T, bytes) ::ferry::detail::Opaque<T, bytes>::Type

using ferry_i8 = signed char;
using ferry_i64 = long long;
using ferry_u64 = unsigned long long;

#endif

#ifdef FERRY_OFFSETS
// Offsets count from this many bytes before the root, so that offset 0 can stand for null.
#define FERRY_ROOT_OFFSET 4096
#define FERRY_POINTER(T) ferry_u64
#define ferry_follow(T, root, pointer) ((T __global*)ferry_at_offset(root, pointer))
#define ferry_link(root, address) ferry_offset_of(root, address)

static inline __global char* ferry_at_offset(__global const void* ferry_root, ferry_u64 ferry_at) {
  return ferry_at ? (__global char*)ferry_root + (ferry_at - FERRY_ROOT_OFFSET) : (__global char*)0;
}
static inline ferry_u64 ferry_offset_of(__global const void* ferry_root,
                                        __global const void* ferry_at) {
  return ferry_at
             ? (__global const char*)ferry_at - (__global const char*)ferry_root + FERRY_ROOT_OFFSET
             : 0;
}
#else
#define FERRY_POINTER(T) T FERRY_GLOBAL*
#define ferry_follow(T, root, pointer) ((void)(root), (pointer))
#define ferry_link(root, address) ((void)(root), (address))
#endif

#ifdef FERRY_KERNEL
// clang-format off
#define FERRY_SPAN(T) struct { FERRY_POINTER(T) data; ferry_u64 size; }
#define FERRY_UNIQUE_PTR(T) FERRY_POINTER(T)
#define FERRY_SHARED_PTR(T) struct { FERRY_POINTER(T) data; ferry_u64 ferry_owner; }
#define FERRY_OPTIONAL(T) struct { T value; ferry_u8 has_value; }
#define FERRY_OPAQUE(T, bytes) struct { ferry_u64 ferry_words[(bytes) / 8]; }
// clang-format on
#endif

// The atomic works on the low 32 bits of the size, since OpenCL 1.2 has no 64-bit atomics.
#define ferry_claim(array) ferry_atomic_add((FERRY_GLOBAL ferry_u32*)&(array).size, 1u)

// NOLINTBEGIN(modernize-use-using): OpenCL C reads these too.
typedef unsigned char ferry_u8;
typedef short ferry_i16;
typedef unsigned short ferry_u16;
typedef int ferry_i32;
typedef unsigned int ferry_u32;
// NOLINTEND(modernize-use-using)

// The thread's index and the number of threads across the whole grid, as 64-bit integers.
#define ferry_global_index(axis) \
  ((ferry_u64)ferry_block_index(axis) * ferry_block_size(axis) + ferry_thread_index(axis))
#define ferry_global_size(axis) ((ferry_u64)ferry_block_count(axis) * ferry_block_size(axis))

#include "detail/kernel_atomics.h"
#include "detail/kernel_halves.h"
#include "detail/kernel_math.h"
#include "detail/kernel_sums.h"
#include "detail/kernel_vectors.h"

#endif
