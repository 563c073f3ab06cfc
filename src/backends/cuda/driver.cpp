#include "backends/cuda/driver.hpp"

#include "core/fail.hpp"
#include "core/library.hpp"

namespace ferry::backend::cuda {
namespace {

/// Returns whether `result` has killed the context, after which every call gives the same error.
/// This catches errors that fault_advice does not know, such as a newer driver's or that of a GPU
/// which has dropped off the bus.
bool is_sticky(Result result) {
  std::size_t free = 0;
  std::size_t total = 0;
  return result != Result::invalid_context && driver().memory_info(&free, &total) == result;
}

Error::Details describe(const Driver& api, Result result, std::string_view doing) {
  const char* name = nullptr;
  const char* text = nullptr;
  api.error_name(result, &name);
  api.error_text(result, &text);
  return {.kind = Error::Kind::system,
          .problem = fmt::format("{} failed: {}", doing, text ? text : "unknown error"),
          .code = name ? name : fmt::format("CUresult {}", static_cast<unsigned>(result))};
}

Library open_driver() {
  try {
    return Library("libcuda.so.1");
  } catch (const Error& error) {
    ferry::fail(Error::Kind::unavailable, fmt::format("no NVIDIA driver: {}", error.what()));
  }
}

Driver load_driver() {
  const Library library = open_driver();
  Driver api{};
#define FERRY_BIND(member, symbol, ...) library.bind(api.member, #symbol);
  FERRY_CUDA_FUNCTIONS(FERRY_BIND)
#undef FERRY_BIND
  if (const Result result = api.init(0); result != Result::success) {
    Error::Details details = describe(api, result, "starting the NVIDIA driver");
    details.kind = Error::Kind::unavailable;
    details.advice = result == Result::no_device ? "Check CUDA_VISIBLE_DEVICES and `nvidia-smi`."
                                                 : "Check that `nvidia-smi` works.";
    throw Error(details);
  }
  return api;
}

}  // namespace

const Driver& driver() {
  static const Driver api = load_driver();
  return api;
}

int driver_version() {
  int version = 0;
  check(driver().version(&version), "reading the driver's version");
  return version;
}

int attribute(int device, DeviceAttribute which) {
  int value = 0;
  check(driver().device_attribute(&value, which, device), "reading a device attribute");
  return value;
}

const char* fault_advice(Result result) {
  switch (result) {
    case Result::illegal_address:
    case Result::invalid_address_space:
      return "Check the kernel's indices against its buffers' sizes, and for host pointers in "
             "structs.";
    case Result::misaligned_address:
      return "Check casts to wider types, such as float4, against the address's alignment.";
    case Result::assertion: return "The assertion's message is on standard error.";
    case Result::launch_timeout:
      return "A GPU that drives a display stops long kernels: split the work.";
    case Result::hardware_stack: return "Check for deep recursion and overruns of local arrays.";
    case Result::illegal_instruction:
    case Result::invalid_program_counter:
    case Result::launch_failed:
    case Result::tensor_memory_leak:
      return "Check for __trap(), bad function pointers and overruns of shared memory.";
    case Result::uncorrectable_ecc:
    case Result::uncorrectable_nvlink:
    case Result::contained: return "This may be the hardware: see `nvidia-smi -q`.";
    case Result::context_destroyed: return "Let go of all Ferry's objects before cudaDeviceReset.";
    case Result::mps_client_terminated: return "The MPS server ended this client: see its log.";
    case Result::external_device:
      return "Another device, whose data the GPU was waiting for, reported an error.";
    default: return nullptr;
  }
}

void fail(Result result, std::string_view doing) {
  Error::Details details = describe(driver(), result, doing);
  if (const char* advice = fault_advice(result)) {
    // Every call after a fault returns the same error, so naming this call would mislead.
    details = describe(driver(), result, "work on the device");
    details.kind = Error::Kind::fault;
    details.advice = advice;
    details.device_lost = true;
  } else if (result == Result::out_of_memory) {
    details.kind = Error::Kind::out_of_memory;
  } else if (result == Result::unsupported_ptx_version || result == Result::invalid_image) {
    details.advice = "NVRTC may be newer than the driver: update it, or set FERRY_NVRTC_LIBRARY.";
  } else if (result == Result::device_unavailable) {
    details.kind = Error::Kind::unavailable;
    details.advice = "Another process may have it to itself: see its compute mode in `nvidia-smi`.";
  } else if (is_sticky(result)) {
    details.advice =
        "The driver now fails every call on this device: see `nvidia-smi` and `dmesg`.";
    details.device_lost = true;
  }
  throw Error(details);
}

}  // namespace ferry::backend::cuda
