// What the rewrite turns kernels and launches into. As under nvcc, a __global__ function becomes a
// stub that packs its arguments, so a launch is an ordinary call and C++ resolves it:
//
//   k<<<grid, block>>>(p, n)   (Configure(grid, block), k(p, n))
//
//   __global__                 void k(int* p, int n) {
//   void k(int* p, int n) {      struct Tag : Traits<void(int*, int)> {};
//     BODY                       if (is_asked<Tag>()) return;
//   }                            launch<Tag>([=, p = screen(p, "p")](indices) mutable { BODY });
//                              }
#pragma once

#include <ferry_sim/current.h>
#include <ferry_sim/vectors.h>

#include <type_traits>
#include <utility>

#ifdef __CUDACC__
inline thread_local uint3 threadIdx;
inline thread_local uint3 blockIdx;
inline thread_local dim3 blockDim;
inline thread_local dim3 gridDim;
constexpr int warpSize = ferry_sim::warp_lanes;
#endif

struct CUstream_st;

namespace ferry_sim {

inline thread_local const Configuration* host_configuration = nullptr;
inline thread_local Kernel** question = nullptr;

FERRY_SIM_UNSEEN inline const Configuration*& pending_configuration() {
  return current ? current->pending_configuration() : host_configuration;
}

FERRY_SIM_UNSEEN inline Launcher* default_launcher() {
#ifdef FERRY_SIM_MODULE
  return current;
#else
  return current ? current : ferry_host_launcher();
#endif
}

inline Configuration configuration_of(dim3 grid, dim3 block, std::size_t shared_bytes,
                                      CUstream_st* stream, bool is_cooperative) {
  return {default_launcher(),
          {grid.x, grid.y, grid.z},
          {block.x, block.y, block.z},
          shared_bytes,
          stream,
          is_cooperative};
}

/// Configures the next launch. They nest, since an argument's expression may launch too.
class Configure {
 public:
  FERRY_SIM_UNSEEN explicit Configure(const Configuration& configuration)
      : configuration_(configuration), outer_(pending_configuration()) {
    pending_configuration() = &configuration_;
  }
  Configure(dim3 grid, dim3 block, std::size_t shared_bytes = 0, CUstream_st* stream = nullptr)
      : Configure(configuration_of(grid, block, shared_bytes, stream, false)) {}
  Configure(const Configure&) = delete;
  Configure& operator=(const Configure&) = delete;
  FERRY_SIM_UNSEEN ~Configure() { pending_configuration() = outer_; }

 private:
  Configuration configuration_;
  const Configuration* outer_;
};

template <class... Rest>
constexpr unsigned first_bound(unsigned threads, Rest...) {
  return threads == 0 || threads > max_block_threads ? max_block_threads : threads;
}

template <class Function, unsigned MaxThreads = max_block_threads>
struct Traits;

template <class... Parameters, unsigned MaxThreads>
struct Traits<void(Parameters...), MaxThreads> {
  static constexpr unsigned max_threads = MaxThreads;

  static void call(const void* function, const Configuration& configuration, void** arguments) {
    const Configure configured(configuration);
    unpack(reinterpret_cast<void (*)(Parameters...)>(const_cast<void*>(function)), arguments,
           std::index_sequence_for<Parameters...>());
  }

 private:
  template <std::size_t... I>
  static void unpack(void (*stub)(Parameters...), void** arguments __attribute__((unused)),
                     std::index_sequence<I...>) {
    stub(argument<Parameters>(arguments[I], std::is_reference<Parameters>())...);
  }
  template <class T>
  static T& argument(void* value, std::false_type) {
    return *static_cast<T*>(value);
  }
  template <class T>
  static T argument(void* address, std::true_type) {
    return static_cast<T>(**static_cast<std::remove_reference_t<T>**>(address));
  }
};

template <class Tag>
inline Kernel kernel_of = {&typeid(Tag), Tag::call, Tag::max_threads, 0, -1};

/// Naming this beside a kernel's __shared__ variable counts its bytes when the program starts.
template <class Tag, std::size_t Bytes, int Ordinal>
inline const bool shared_is_counted = (kernel_of<Tag>.static_shared_bytes += Bytes, true);

template <class Tag>
FERRY_SIM_UNSEEN bool is_asked() {
  if (question) *question = &kernel_of<Tag>;
  return question != nullptr;
}

/// The runtime API names a kernel by an address with no type. Its stub can still be asked: it
/// answers before it looks at a parameter, and in the C ABI the caller clears those away.
FERRY_SIM_UNSEEN inline Kernel* describe(const void* function) {
  Kernel* answer = nullptr;
  void (*stub)() = reinterpret_cast<void (*)()>(const_cast<void*>(function));
  __asm__("" : "+r"(stub));  // Hides which function it is, and so the mismatch, from the optimiser.
  question = &answer;
  if (stub) stub();
  question = nullptr;
  return answer;
}

template <class T, class = void>
constexpr Element element_of{nullptr, 0, 0, std::is_const<T>::value, false};

template <class T>
constexpr Element
    element_of<T, std::enable_if_t<std::is_object<T>::value, decltype(void(sizeof(T)))>>{
        &typeid(std::remove_cv_t<T>*), sizeof(T), alignof(T), std::is_const<T>::value,
        std::is_scalar<T>::value};

template <class T>
T screen(T value, const char*) {
  return value;
}

template <class T, class = std::enable_if_t<!std::is_function<T>::value>>
FERRY_SIM_UNSEEN T* screen(T* pointer, const char* name __attribute__((unused))) {
#ifdef FERRY_SIM_CHECKED
  if (!current && monitor) monitor->note_argument(name, (const void*)pointer, element_of<T>);
#endif
  const Configuration* const configuration = pending_configuration();
  return configuration ? (T*)configuration->launcher->screen((const void*)pointer) : pointer;
}

/// A copy of an object's bytes, for which no constructor or destructor runs.
template <class T>
union Bitwise {
  FERRY_SIM_INLINED explicit Bitwise(const void* from) {
    __builtin_memcpy(static_cast<void*>(&value), from, sizeof value);
  }
  FERRY_SIM_INLINED ~Bitwise() {}

  T value;
};

#ifdef __CUDACC__
template <class T>
struct Plain {
  FERRY_SIM_UNSEEN explicit Plain(const T* from) : value(*from) {}

  T value;
};

/// Each thread has its own copy of the arguments, which a plain copy can keep in registers.
template <class Body>
using Copy = std::conditional_t<!is_checked && std::is_trivially_copy_constructible<Body>::value,
                                Plain<Body>, Bitwise<Body>>;

struct Barrier {
  FERRY_SIM_UNSEEN void operator()(unsigned warps = 0) const {
    FERRY_SIM_NOTE_WAIT(block);
    block.take(block.barrier(false, warps));
  }

  Block& block;
};

/// The body is inlined here, so a kernel that never waits costs what a loop does. It gets the
/// indices and __syncthreads as arguments too: the variables behind them would have to be read
/// again after every store.
template <class Body>
FERRY_SIM_UNSEEN void run_threads(const void* bytes, Block& block) {
  const Bitwise<Body> aligned(bytes);
  const Copy<Body> original(&aligned.value);
  const uint3 index{block.index.x, block.index.y, block.index.z};
  const dim3 size(block.size.x, block.size.y, block.size.z);
  const dim3 grid(block.grid.x, block.grid.y, block.grid.z);
  uint3* thread_index = &threadIdx;
  __asm__("" : "+r"(thread_index));  // Or a shared object would look it up for every thread.
  current = &block;
  block.current = &current;
  block.thread_index = thread_index;
#ifdef FERRY_SIM_CHECKED
  block.outermost_return = __builtin_return_address(0);
#endif
  __builtin_memcpy(&blockIdx, &index, sizeof index);
  __builtin_memcpy(static_cast<void*>(&blockDim), &size, sizeof size);
  __builtin_memcpy(static_cast<void*>(&gridDim), &grid, sizeof grid);
  for (uint3 thread{block.first.x, block.first.y, block.first.z}; thread.z < size.z;
       ++thread.z, thread.y = 0) {
    for (; thread.y < size.y; ++thread.y, thread.x = 0) {
      __builtin_memcpy(thread_index, &thread, sizeof thread);
      do {
        thread_index->x = thread.x;
        // Made in place, since a checked build calls even a trivial copy constructor.
        Copy<Body>(&original.value)
            .value({thread.x, thread.y, thread.z}, {index.x, index.y, index.z},
                   {size.x, size.y, size.z}, {grid.x, grid.y, grid.z}, Barrier{block});
      } while (++thread.x < block.row_end);
      if (block.row_end == 0) return block.take(block.end_thread());
    }
  }
}

/// Gives all threads one outermost_return. The worker's own call is optimised, and may be copied.
template <class Body>
FERRY_SIM_UNSEEN void enter(const void* bytes, Block& block) {
  run_threads<Body>(bytes, block);
}

template <class Tag, class Body>
FERRY_SIM_UNSEEN void launch(const Body& body) {
  const Closure closure{&kernel_of<Tag>, enter<Body>, &body, sizeof body};
  const Configuration* const configuration = std::exchange(pending_configuration(), nullptr);
  if (configuration) return configuration->launcher->submit(*configuration, closure);
  default_launcher()->submit({}, closure);
}

#ifdef FERRY_SIM_CHECKED
/// A __shared__ variable is a reference to this, which lies far from all others.
template <class Reference>
FERRY_SIM_UNSEEN Reference spaced_shared(const char* name) {
  using Variable = std::remove_reference_t<Reference>;
  return *static_cast<Variable*>(monitor->place_shared(
      name, sizeof(Variable), element_of<std::remove_all_extents_t<Variable>>));
}

template <class Reference>
FERRY_SIM_UNSEEN Reference dynamic_shared() {
  return reinterpret_cast<Reference>(
      *static_cast<char*>(monitor->place_shared(nullptr, max_shared_bytes, element_of<void>)));
}
#else
/// What `extern __shared__` names. Like all shared memory, it belongs to the worker's thread.
alignas(128) inline thread_local unsigned char dynamic_shared_bytes[max_shared_bytes];

template <class Reference>
Reference dynamic_shared() {
  return reinterpret_cast<Reference>(dynamic_shared_bytes);
}
#endif

/// Whether this is the device's side of a __host__ __device__ function.
FERRY_SIM_UNSEEN constexpr bool on_device() {
  return !__builtin_is_constant_evaluated() && current;
}

/// Keeps a Frame for a scope.
class Framed {
 public:
  FERRY_SIM_UNSEEN explicit Framed(unsigned site, const void* caller = nullptr)
      : innermost_(current ? &current->innermost_frame() : nullptr) {
    if (!innermost_) return;
    const Frame* const outer = std::exchange(*innermost_, &frame_);
    frame_ = {outer, outer ? outer->depth + 1 : 1, site, reinterpret_cast<std::size_t>(caller)};
  }
  Framed(const Framed&) = delete;
  Framed& operator=(const Framed&) = delete;
  FERRY_SIM_UNSEEN ~Framed() {
    if (innermost_) *innermost_ = frame_.outer;
  }

  FERRY_SIM_UNSEEN void count() { ++frame_.progress; }
  operator int() const { return 0; }

 private:
  const Frame** innermost_;
  Frame frame_{};
};

struct Variable {
  Variable(const volatile void* address, std::size_t bytes, bool is_managed) {
    ferry_register_variable(address, bytes, is_managed);
  }
};
#endif

}  // namespace ferry_sim
