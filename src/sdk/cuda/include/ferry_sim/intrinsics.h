// What Ferry's headers need of the compiler and the executor. Only numbers and pointers pass, since
// the callers are compiled for a GPU's calling convention and these functions for the host's.
#pragma once

#include <ferry_sim/keywords.h>
#include <stddef.h>

namespace ferry_sim {

enum class Rounding { nearest, toward_zero, up, down };
enum class Arithmetic { add, multiply, divide, square_root, multiply_add };
enum class Reduction { add, min, max, unsigned_min, unsigned_max, bit_and, bit_or, bit_xor };

/// The steps of an asynchronous copy into shared memory.
enum class AsyncStep { begin_copy, end_copy, commit, wait_for_groups, wait_for_all };

constexpr unsigned not_shared = ~0U;

}  // namespace ferry_sim

extern "C" {

/// Returns the thread's linear index in its block, with x varying fastest.
__device__ unsigned ferry_thread_rank() __attribute__((pure));

/// Waits for the caller's aligned group of `warps` warps, or for the whole block if `warps` is 0.
__device__ void ferry_barrier(unsigned warps);
__device__ unsigned ferry_count_votes(unsigned votes, unsigned warps);
/// Shuffles a value within such a group of warps. `source` is a thread's rank in the block.
__device__ unsigned long long ferry_shuffle_warps(unsigned warps, unsigned long long value,
                                                  unsigned source);
__device__ void ferry_grid_barrier();
__device__ int ferry_is_cooperative();

/// Waits for the lanes that control flow brings here together, and returns their mask.
__device__ unsigned ferry_converge();
__device__ void ferry_sync_lanes(unsigned lanes);
/// Returns the value that lane `source` passes, or 0 if that lane takes no part.
__device__ unsigned long long ferry_shuffle(unsigned lanes, unsigned long long value,
                                            unsigned source);
__device__ unsigned ferry_ballot(unsigned lanes, int vote);
/// Returns the mask of the lanes that pass the same value as the caller.
__device__ unsigned ferry_match(unsigned lanes, unsigned long long value);
__device__ unsigned ferry_reduce(unsigned lanes, unsigned value, ferry_sim::Reduction reduction);

/// Says that the caller may be waiting for another thread, which should get a turn.
__device__ void ferry_spin();
__device__ void ferry_trap();
__device__ void ferry_fail_partial_warp();
__device__ void ferry_fail_outside_surface();
__device__ void ferry_fail_assertion(const char* condition, const char* file, unsigned line);
/// Ends the run because it needs a feature that Ferry lacks. `file` may be empty.
__device__ void ferry_refuse_in_kernel(const char* feature, const char* name, const char* file,
                                       unsigned line);
__device__ unsigned ferry_dynamic_shared_bytes();
__device__ unsigned ferry_multiprocessors();
__device__ long long ferry_clock();
__device__ int ferry_print(const char* format, const void* arguments);
__device__ void* ferry_allocate(size_t bytes);
__device__ void ferry_release(void* pointer);

/// Room for the arguments of one ferry_launch(), which frees it.
__device__ void* ferry_argument_buffer(size_t bytes);
/// `sizes` holds the grid's x, y and z, and then the block's. Returns 0 if the launch is refused.
__device__ int ferry_launch(void* kernel, void* arguments, const unsigned* sizes,
                            size_t shared_bytes, void* stream);

__device__ float ferry_round_float(ferry_sim::Rounding rounding, ferry_sim::Arithmetic operation,
                                   float a, float b, float c);
__device__ double ferry_round_double(ferry_sim::Rounding rounding, ferry_sim::Arithmetic operation,
                                     double a, double b, double c);

__device__ int ferry_is_local(const void* pointer);

// These only tell the checker, and a plain build drops them.

/// For a wait, `groups` is how many of the latest groups of copies may still be under way.
__device__ void ferry_note_async(ferry_sim::AsyncStep step, unsigned groups);
/// Reports whether the value has overflowed a float of this many bits.
__device__ void ferry_note_overflow(int has_overflowed, double value, unsigned bits);

// The compiler defines these.

/// Returns its argument. An atomic that takes the result as its address has the scope of a block.
__device__ void* ferry_at_block_scope(const volatile void* pointer);
__device__ int ferry_is_constant(const void* pointer);
/// Returns the pointer's offset in shared memory, or `not_shared` if it points elsewhere.
__device__ unsigned ferry_shared_offset(const void* pointer);
/// These two convert a pointer into shared memory to a 32-bit address, and back.
__device__ unsigned ferry_shared_address(const void* pointer);
__device__ void* ferry_shared_pointer(unsigned address);
}

namespace ferry_sim {

/// Ends the run because Ferry lacks a feature. The compiler fills in the user's file and line.
[[noreturn]] __device__ __forceinline__ void refuse(const char* feature, const char* name) {
  ferry_refuse_in_kernel(feature, name, "", 0);
  __builtin_unreachable();
}

}  // namespace ferry_sim
