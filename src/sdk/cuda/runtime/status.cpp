#include "sdk/cuda/runtime/status.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

namespace ferry::cudart {
namespace {

thread_local cudaError_t last_error = cudaSuccess;
std::atomic<cudaError_t> sticky = cudaSuccess;
bool is_forked_too_late = false;

struct Description {
  cudaError_t code;
  const char* name;
  const char* text;
};

Description describe(cudaError_t code) {
#define FERRY_DESCRIBE(name, number, text) Description{name, #name, text},
  static constexpr std::array known{FERRY_SIM_ERRORS(FERRY_DESCRIBE)};
  const auto* const found = std::ranges::find(known, code, &Description::code);
  return found != known.end()
             ? *found
             : Description{code, "unrecognized error code", "unrecognized error code"};
}

}  // namespace

thread_local bool is_in_callback = false;

void start_cuda() {
  [[maybe_unused]] static const int once =
      pthread_atfork(nullptr, nullptr, [] { is_forked_too_late = true; });
  require(!is_forked_too_late, cudaErrorInitializationError);
}

cudaError_t note(cudaError_t code) {
  if (code != cudaSuccess && code != cudaErrorNotReady) last_error = code;
  return code;
}

cudaError_t sticky_error() { return sticky; }
void set_sticky_error(cudaError_t code) { sticky = code; }

}  // namespace ferry::cudart

using namespace ferry::cudart;

const char* cudaGetErrorName(cudaError_t error) { return describe(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return describe(error).text; }
cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }
