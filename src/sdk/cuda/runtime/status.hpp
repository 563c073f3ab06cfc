#pragma once

#include <ferry_sim/api.h>

#include <new>

// How the functions of the CUDA runtime fail. The behaviour follows CUDA 13.0 on an H100,
// as the programs in tests/programs record it.
namespace ferry::cudart {

struct Refusal {
  cudaError_t code;
};

inline void require(bool condition, cudaError_t code = cudaErrorInvalidValue) {
  if (!condition) throw Refusal{code};
}

/// Dereferences a pointer argument, such as one for a result. Refuses a null pointer.
template <class T>
T& out(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

inline void require_device(int device) { require(device == 0, cudaErrorInvalidDevice); }

/// Keeps an error for cudaGetLastError on this thread, and returns it.
cudaError_t note(cudaError_t code);

/// Returns the error of a kernel's fault, if there has been one. Every call that needs the device
/// then returns it until the process ends.
cudaError_t sticky_error();
void set_sticky_error(cudaError_t code);

/// Set while the calling thread runs a stream's callback, in which the device may not be used.
extern thread_local bool is_in_callback;

/// Starts CUDA in this process. Refuses in a child that was forked after its parent had done so.
void start_cuda();

/// Runs the body of a runtime function, and turns a Refusal into its error code. This form is for
/// functions that still work after a sticky error.
template <class Body>
cudaError_t query(Body body) {
  try {
    start_cuda();
    body();
    return cudaSuccess;
  } catch (const Refusal& refusal) {
    return note(refusal.code);
  } catch (const std::bad_alloc&) {
    return note(cudaErrorMemoryAllocation);
  }
}

/// Like query(), for functions that need the device. They fail after a sticky error, and within a
/// callback.
template <class Body>
cudaError_t call(Body body) {
  return query([&] {
    require(!is_in_callback, cudaErrorNotPermitted);
    require(sticky_error() == cudaSuccess, sticky_error());
    body();
  });
}

}  // namespace ferry::cudart
