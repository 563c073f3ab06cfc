#include "sdk/cuda/runtime/launch.hpp"

#include <array>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <tuple>

#include "core/arithmetic.hpp"
#include "core/element.hpp"
#include "core/fail.hpp"
#include "core/unicode.hpp"
#include "executor/limits.hpp"
#include "executor/signal_trap.hpp"
#include "sdk/cuda/runtime/allocations.hpp"
#include "sdk/cuda/runtime/capture.hpp"
#include "sdk/cuda/runtime/checked_process.hpp"
#include "sdk/cuda/runtime/embedded.hpp"
#include "sdk/cuda/runtime/faults.hpp"
#include "sdk/cuda/runtime/journal_entry.hpp"
#include "sdk/cuda/runtime/modules.hpp"
#include "sdk/cuda/runtime/output.hpp"
#include "sdk/cuda/runtime/routines.hpp"
#include "sdk/cuda/runtime/status.hpp"
#include "sdk/cuda/runtime/streams.hpp"
#include "sdk/cuda/runtime/unsupported.hpp"

namespace ferry::cudart {
namespace {

using ferry_sim::Failure;

cudaError_t code_of(Failure failure) {
  switch (failure) {
    case Failure::assertion: return cudaErrorAssert;
    case Failure::bad_address:
    case Failure::outside_surface: return cudaErrorIllegalAddress;
    case Failure::time_limit: return cudaErrorLaunchTimeout;
    case Failure::out_of_resources: return cudaErrorLaunchOutOfResources;
    default: return cudaErrorLaunchFailure;
  }
}

class Gpu final : public executor::Machine {
 public:
  explicit Gpu(check::OperationPtr operation) : operation_(std::move(operation)) {}

  void as_worker(const std::function<void()>& work) override {
    const executor::SignalStack stack;
    const sdk::Heap::Access access(allocations().device_heap());
    work();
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
      // fail_kernel() never returns, so it must be called outside this catch block.
    }
    if (checker()) return checker()->refuse_free(pointer, "a kernel's free or delete");
    executor::fail_kernel(Failure::bad_address,
                          "it freed a pointer that no kernel holds from malloc or new");
  }

  void print(std::string_view text) override { print_from_kernel(text); }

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
  // The checker reads and restores device memory between a launch's blocks too.
  const sdk::Heap::Access access(allocations().device_heap());
  Gpu gpu(operation);
  std::optional<executor::SignalTrap> trap;
  if (embedded()) trap.emplace(true);
  try {
    if (const std::optional<executor::Fault> fault = executor::execute(launch, gpu)) {
      if (fault->failure == Failure::unsupported) {
        flush_output();
        end_as_unsupported(fault->message);
      }
      if (!operation) std::fprintf(stderr, "ferry: %s\n", printable(to_string(*fault)).c_str());
      set_sticky_error(code_of(fault->failure));
      flush_output();  // With the error set, no wait gets as far as flushing.
    }
  } catch (const Error& error) {
    if (embedded()) {
      embedded()->note_failure(error);
    } else {
      std::fprintf(stderr, "ferry: %s\n", error.what());
    }
    set_sticky_error(cudaErrorInitializationError);
  }
  entry.finish(sticky_error(),
               std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

void require_valid(const ferry_sim::Kernel& kernel, const ferry_sim::Configuration& configuration) {
  require(executor::is_launchable(kernel, configuration));
  if (!configuration.is_cooperative) return;
  const unsigned resident = executor::resident_blocks(kernel, executor::volume(configuration.block),
                                                      configuration.shared_bytes);
  require(executor::volume(configuration.grid) <=
              std::uint64_t{resident} * executor::gpu().multiprocessors,
          cudaErrorCooperativeLaunchTooLarge);
}

executor::Launch with_host_pointers_disarmed(executor::Launch launch) {
  for (const ferry_sim::Parameter& parameter : launch.kernel->parameters.items()) {
    if (parameter.role != ferry_sim::Parameter::Role::pointer) continue;
    std::byte* const argument = &launch.arguments[parameter.offset];
    const void* const pointer = disarm_host_pointer(load<const void*>(argument));
    std::memcpy(argument, &pointer, sizeof pointer);
  }
  return launch;
}

/// For a graph's node, `entry` is empty, since each launch of the graph needs its own entry.
Command command_for(const executor::Launch& launch, std::optional<JournalEntry> entry) {
  return {"the launch",
          [entry,
           disarmed = with_host_pointers_disarmed(launch)](const check::OperationPtr& operation) {
            run(disarmed, entry ? *entry : JournalEntry(disarmed), operation);
          },
          checker() ? Work([launch](const check::OperationPtr& operation) {
            checker()->operations().describe_launch(operation, launch);
          })
                    : Work()};
}

dim3 dim3_of(ferry_sim::Index size) { return {size.x, size.y, size.z}; }

NodeContent node_for(const void* stub, const executor::Launch& launch) {
  struct Arguments {
    std::vector<std::byte> bytes;
    std::vector<void*> pointers{};
  };
  const auto kept = std::make_shared<Arguments>(Arguments{launch.arguments});
  for (const ferry_sim::Parameter& parameter : launch.kernel->parameters.items())
    kept->pointers.push_back(&kept->bytes[parameter.offset]);
  const ferry_sim::Configuration& shape = launch.configuration;
  return {.parameters = {.type = cudaGraphNodeTypeKernel,
                         .kernel = {const_cast<void*>(stub), dim3_of(shape.grid),
                                    dim3_of(shape.block), static_cast<unsigned>(shape.shared_bytes),
                                    kept->pointers.data(), nullptr}},
          .command = command_for(launch, {}),
          .arguments = kept,
          .is_cooperative = shape.is_cooperative};
}

/// A stack of the values given between <<< and >>>. Launches nest, since an argument's expression
/// may launch too. The array has no destructor, so the program's own destructors can still launch.
thread_local std::array<std::tuple<dim3, dim3, size_t, cudaStream_t>, 16> configurations;
thread_local std::size_t configuration_count = 0;
/// A kernel's stub has been called with no configuration, and is about to launch.
thread_local bool is_unconfigured = false;

executor::Launch launch_of(const void* stub, const ferry_sim::Configuration& configuration,
                           void** arguments) {
  const ferry_sim::Kernel& kernel = kernel_at(stub);
  require(arguments || kernel.parameters.count == 0);
  for (const void* const argument : std::span(arguments, kernel.parameters.count))
    require_on_host("the launch", "an argument's address", argument,
                    "The array has to point to each argument, also to a pointer: write &p.");
  executor::Launch launch{&kernel, configuration, executor::pack_arguments(kernel, arguments)};
  if (embedded()) embedded()->bound_views(launch);
  return launch;
}

void note_refusal(const executor::Launch& launch, cudaError_t code) {
  JournalEntry(launch).finish(code);
  if (checker() && code != sticky_error() && !is_about_capture(code))
    checker()->operations().refuse_launch(launch, cudaGetErrorName(code));
}

cudaError_t launch_kernel(const void* stub, const ferry_sim::Configuration& configuration,
                          void** arguments) {
  const bool is_configured = !std::exchange(is_unconfigured, false);
  auto* const stream = static_cast<cudaStream_t>(configuration.stream);
  executor::Launch launch{};
  try {
    launch = launch_of(stub, configuration, arguments);
  } catch (const Refusal& refusal) {
    return note(refusal.code);
  }
  const cudaError_t result = call([&] {
    require(is_configured, cudaErrorMissingConfiguration);
    require_valid(*launch.kernel, configuration);
    require_stream(stream);
    if (is_capturing(stream)) return capture(stream, node_for(stub, launch));
    enqueue(stream, command_for(launch, JournalEntry(launch)));
  });
  if (result == cudaSuccess) return result;
  spoil_capture_of(stream);
  note_refusal(launch, result);
  return result;
}

ferry_sim::Index index_of(dim3 size) { return {size.x, size.y, size.z}; }

}  // namespace

NodeContent kernel_node(const cudaKernelNodeParams& kernel, bool is_cooperative) {
  if (kernel.extra)
    refuse_call("arguments that are packed in one buffer", "cudaKernelNodeParams::extra");
  const executor::Launch launch = launch_of(kernel.func,
                                            {index_of(kernel.gridDim), index_of(kernel.blockDim),
                                             kernel.sharedMemBytes, nullptr, is_cooperative},
                                            kernel.kernelParams);
  try {
    require_valid(*launch.kernel, launch.configuration);
  } catch (const Refusal& refusal) {
    note_refusal(launch, refusal.code);
    throw;
  }
  return node_for(kernel.func, launch);
}

void require_supported(const cudaLaunchAttribute& attribute) {
  const auto& [id, value] = attribute;
  require((id >= 0 && id <= cudaLaunchAttributePreferredSharedMemoryCarveout) ||
          id == cudaLaunchAttributeNvlinkUtilCentricScheduling);
  if (id == cudaLaunchAttributeClusterDimension &&
      value.clusterDim.x * value.clusterDim.y * value.clusterDim.z > 1)
    refuse_call("thread block clusters", "cudaLaunchAttributeClusterDimension");
}

}  // namespace ferry::cudart

using namespace ferry::cudart;

cudaError_t __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                        cudaStream_t stream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's special handles are small numbers.
  if (!stream && !is_legacy(stream)) stream = cudaStreamPerThread;
  configurations[configuration_count++ % configurations.size()] = {grid, block, shared_bytes,
                                                                   stream};
  return cudaSuccess;
}

extern "C" [[gnu::visibility("default")]] int ferry_pop_configuration(dim3* grid, dim3* block,
                                                                      size_t* shared_bytes,
                                                                      cudaStream_t* stream) {
  is_unconfigured = configuration_count == 0;
  if (!is_unconfigured) --configuration_count;
  std::tie(*grid, *block, *shared_bytes, *stream) =
      configurations[configuration_count % configurations.size()];
  return 0;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return launch_kernel(kernel, {index_of(grid), index_of(block), shared_bytes, stream, false},
                       arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return launch_kernel(kernel, {index_of(grid), index_of(block), shared_bytes, stream, true},
                       arguments);
}

/// An event that a GPU would record as the kernel begins is recorded at its end. Attributes that
/// are not handled here are ignored, since they affect only a GPU's speed.
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* launch, const void* kernel,
                                void** arguments) {
  bool is_cooperative = false;
  std::vector<cudaEvent_t> events;
  cudaError_t error = query([&] {
    require(launch && (launch->attrs || launch->numAttrs == 0));
    for (const cudaLaunchAttribute& each : std::span(launch->attrs, launch->numAttrs)) {
      require_supported(each);
      if (each.id == cudaLaunchAttributeCooperative) is_cooperative = each.val.cooperative != 0;
      if (each.id == cudaLaunchAttributeProgrammaticEvent ||
          each.id == cudaLaunchAttributeLaunchCompletionEvent)
        events.push_back(each.val.programmaticEvent.event);
    }
  });
  if (error != cudaSuccess) return error;
  error = launch_kernel(kernel,
                        {index_of(launch->gridDim), index_of(launch->blockDim),
                         launch->dynamicSmemBytes, launch->stream, is_cooperative},
                        arguments);
  for (cudaEvent_t event : events) {
    if (error == cudaSuccess) error = cudaEventRecord(event, launch->stream);
  }
  return error;
}
