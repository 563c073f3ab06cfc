#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/unicode.hpp"
#include "executor/limits.hpp"
#include "sdk/cuda/runtime/allocations.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/faults.hpp"
#include "sdk/cuda/runtime/journal_entry.hpp"
#include "sdk/cuda/runtime/status.hpp"
#include "sdk/cuda/runtime/streams.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace ferry::cudart {
namespace {

using ferry_sim::Failure;

cudaError_t code_of(Failure failure) {
  switch (failure) {
    case Failure::assertion: return cudaErrorAssert;
    case Failure::bad_address: return cudaErrorIllegalAddress;
    case Failure::time_limit: return cudaErrorLaunchTimeout;
    case Failure::out_of_resources: return cudaErrorLaunchOutOfResources;
    default: return cudaErrorLaunchFailure;
  }
}

class Gpu final : public executor::Machine {
 public:
  explicit Gpu(check::OperationPtr operation) : operation_(std::move(operation)) {}

  void as_worker(const std::function<void()>& work) override {
    // A kernel that has overflowed its stack leaves the handler no room there.
    std::array<std::byte, 64 * kib> room;
    const stack_t spare{room.data(), 0, room.size()};
    struct Restore {
      ~Restore() { sigaltstack(&before, nullptr); }
      stack_t before{};
    } restore;
    sigaltstack(&spare, &restore.before);
    const sdk::Heap::Access access(allocations().device_heap());
    work();
#ifdef __SANITIZE_ADDRESS__
    // A handler that never returned has left its frames marked.
    __asan_unpoison_memory_region(room.data(), room.size());
#endif
  }

  void* allocate(std::size_t bytes) override {
    try {
      return allocations().allocate(std::max<std::size_t>(bytes, 1),
                                    AllocationInfo::Kind::from_kernel);
    } catch (const Refusal&) {
      return nullptr;
    }
  }

  void release(void* pointer) override {
    try {
      if (pointer)
        allocations().release(allocations().remove(pointer, {AllocationInfo::Kind::from_kernel},
                                                   cudaErrorInvalidValue));
      return;
    } catch (const Refusal&) {
      // Failing never returns, so it must not happen within a handler.
    }
    if (checker()) return checker()->refuse_free(pointer, "a kernel's free or delete");
    executor::fail_kernel(Failure::bad_address,
                          "it freed a pointer that no kernel holds from malloc or new");
  }

  void note_child(const executor::Launch& launch, bool is_valid) override {
    if (is_valid) return;
    note(cudaErrorInvalidConfiguration);
    if (checker())
      checker()->operations().refuse_launch(launch,
                                            cudaGetErrorName(cudaErrorInvalidConfiguration));
  }

  std::unique_ptr<executor::Observer> observe(const executor::Launch& launch) override {
    return operation_ ? checker()->operations().observe(operation_, launch) : nullptr;
  }

 private:
  check::OperationPtr operation_;
};

void run(const executor::Launch& launch, const JournalEntry& entry,
         const check::OperationPtr& operation) {
  if (sticky_error() != cudaSuccess) return entry.finish(sticky_error());
  const auto start = std::chrono::steady_clock::now();
  Gpu gpu(operation);
  try {
    if (const std::optional<executor::Fault> fault = executor::execute(launch, gpu)) {
      if (!operation) std::fprintf(stderr, "ferry: %s\n", printable(to_string(*fault)).c_str());
      set_sticky_error(code_of(fault->failure));
    }
  } catch (const Error& error) {
    std::fprintf(stderr, "ferry: %s\n", error.what());
    set_sticky_error(cudaErrorInitializationError);
  }
  entry.finish(sticky_error(),
               std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

void require_valid(const ferry_sim::Kernel& kernel, const ferry_sim::Configuration& configuration) {
  require(configuration.launcher, cudaErrorMissingConfiguration);
  require(executor::is_launchable(kernel, configuration));
  if (!configuration.is_cooperative) return;
  const unsigned resident = executor::resident_blocks(kernel, executor::volume(configuration.block),
                                                      configuration.shared_bytes);
  require(
      executor::volume(configuration.grid) <= std::uint64_t{resident} * executor::multiprocessors,
      cudaErrorCooperativeLaunchTooLarge);
}

class HostLauncher final : public ferry_sim::Launcher {
 public:
  void submit(const ferry_sim::Configuration& configuration,
              const ferry_sim::Closure& closure) override {
    const executor::Launch launch(configuration, closure);
    const JournalEntry entry(launch);
    result = call([&] {
      require_valid(*closure.kernel, configuration);
      enqueue(
          static_cast<cudaStream_t>(configuration.stream), "the launch",
          [=](const check::OperationPtr& operation) { run(launch, entry, operation); }, {},
          [&](const check::OperationPtr& operation) {
            checker()->operations().describe_launch(operation, launch);
          });
    });
    if (result == cudaSuccess) return;
    entry.finish(result);
    if (checker() && result != sticky_error())
      checker()->operations().refuse_launch(launch, cudaGetErrorName(result));
  }

  const void* screen(const void* pointer) override { return disarm_host_pointer(pointer); }

  /// Of this thread's latest launch.
  cudaError_t result = cudaSuccess;
};

thread_local HostLauncher host_launcher;

template <class Kernel>
Kernel& known(Kernel* kernel) {
  require(kernel, cudaErrorInvalidDeviceFunction);
  return *kernel;
}

}  // namespace
}  // namespace ferry::cudart

using namespace ferry::cudart;
using ferry_sim::Kernel;
namespace executor = ferry::executor;

ferry_sim::Launcher* ferry_host_launcher() { return &host_launcher; }

cudaError_t ferry_launch(const Kernel* kernel, const void* function,
                         const ferry_sim::Configuration& configuration, void** arguments) {
  if (!kernel) return note(cudaErrorInvalidDeviceFunction);
  host_launcher.result = cudaSuccess;
  kernel->call(function, configuration, arguments);
  return host_launcher.result;
}

cudaError_t ferry_get_attributes(cudaFuncAttributes* attributes, const Kernel* kernel) {
  return call([&] {
    out(attributes) = {};
    attributes->sharedSizeBytes = known(kernel).static_shared_bytes;
    attributes->maxThreadsPerBlock = static_cast<int>(kernel->max_threads);
    attributes->maxDynamicSharedSizeBytes =
        static_cast<int>(executor::dynamic_shared_limit(*kernel));
    attributes->numRegs = 32;  // The most that never limits occupancy.
    attributes->ptxVersion = attributes->binaryVersion = 90;
    attributes->preferredShmemCarveout = cudaSharedmemCarveoutDefault;
  });
}

cudaError_t ferry_set_attribute(Kernel* kernel, cudaFuncAttribute attribute, int value) {
  return call([&] {
    const size_t fixed = known(kernel).static_shared_bytes;
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
      return require(value >= -1 && value <= 100);
    require(attribute == cudaFuncAttributeMaxDynamicSharedMemorySize && value >= 0 &&
            fixed + static_cast<size_t>(value) <= executor::max_shared_bytes);
    kernel->max_dynamic_shared_bytes = value;
  });
}

cudaError_t ferry_occupancy(int* blocks, const Kernel* kernel, int threads, size_t shared_bytes) {
  return call([&] {
    require(threads > 0);
    out(blocks) = static_cast<int>(
        executor::resident_blocks(known(kernel), static_cast<unsigned>(threads), shared_bytes));
  });
}
