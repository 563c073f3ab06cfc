// Defines a second version of each runtime function, for code that is compiled with
// --default-stream per-thread. A program may mix both kinds of code.
#include <ferry_sim/types.h>

#include <utility>

namespace ferry::cudart {

extern thread_local bool null_stream_is_per_thread;

template <auto Function>
struct PerThread;

template <class... Parameters, cudaError_t (*Function)(Parameters...)>
struct PerThread<Function> {
  static cudaError_t call(Parameters... arguments) {
    const bool before = std::exchange(null_stream_is_per_thread, true);
    const cudaError_t result = Function(arguments...);
    null_stream_is_per_thread = before;
    return result;
  }
};

}  // namespace ferry::cudart

// A macro cannot forward parameters that it has only as a list of declarations. Each symbol is
// therefore an indirect function (ifunc), which the loader resolves to an instance of the template.
#define FERRY_SIM_DECLARE(sides, name, ...)                                       \
  FERRY_SIM_LINKAGE cudaError_t name(__VA_ARGS__) __asm__("ferry_" #name);        \
  extern "C" [[gnu::no_sanitize_address]] decltype(&name) ferry_choose_##name() { \
    return ferry::cudart::PerThread<name>::call;                                  \
  }                                                                               \
  FERRY_SIM_LINKAGE decltype(name) ferry_per_thread_##name [[gnu::ifunc("ferry_choose_" #name)]]
#include <ferry_sim/api.h>
#include <ferry_sim/arrays.h>
#include <ferry_sim/graphs.h>
