// The fake driver's settings, its devices and their contexts.
#include "fakes/cuda/machine.hpp"

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <sstream>
#include <string>

namespace fake_cuda {
namespace {

using Contexts = std::map<int, Context>;

std::string setting(const char* name, const char* otherwise) {
  const char* const value = std::getenv(name);
  return value ? value : otherwise;
}

void fail_if_told_to(const std::string& function) {
  const std::string failure = setting("FAKE_CUDA_FAIL", "");
  if (failure.starts_with(function + "="))
    throw static_cast<Status>(std::stoul(failure.substr(function.size() + 1)));
}

Gpu gpu_at(int ordinal) {
  const std::vector<Gpu> all = gpus();
  require(ordinal >= 0 && ordinal < std::ssize(all), Status::invalid_device);
  const Gpu gpu = all[static_cast<std::size_t>(ordinal)];
  require(!gpu.is_broken, Status::unknown);
  return gpu;
}

int attribute_of(const Gpu& gpu, unsigned attribute) {
  const std::map<unsigned, int> values{
      {1, 1024},                    // Threads in a block,
      {2, 1024},                    // along x,
      {3, 1024},                    // y
      {4, 64},                      // and z.
      {5, 0x7FFFFFFF},              // Blocks along x,
      {6, 65535},                   // y
      {7, 65535},                   // and z.
      {13, 1'500'000},              // The clock, in kHz.
      {16, 20},                     // Multiprocessors.
      {18, 0},                      // Whether it is integrated.
      {36, 5'000'000},              // The memory's clock,
      {37, 256},                    // and the bits of its bus.
      {38, 4 << 20},                // Bytes of L2.
      {75, gpu.architecture / 10},  // The compute capability's major
      {76, gpu.architecture % 10},  // and minor number.
      {97, max_shared_bytes},
  };
  require(values.contains(attribute));
  return values.at(attribute);
}

/// A text that lasts, as the driver's do.
const char* kept(const std::string& text) {
  return the<std::map<std::string, std::string>>().try_emplace(text, text).first->second.c_str();
}

}  // namespace

int driver_version() { return std::stoi(setting("FAKE_CUDA_VERSION", "13000")); }

std::vector<Gpu> gpus() {
  std::vector<Gpu> all;
  std::istringstream list(setting("FAKE_CUDA_GPUS", "90"));
  for (std::string gpu; std::getline(list, gpu, ',');)
    all.push_back({std::stoi(gpu), gpu.ends_with(" busy"), gpu.ends_with(" broken")});
  return all;
}

std::vector<Context*>& context_stack() {
  // The main thread's own variables are destroyed before the program's statics are.
  thread_local std::vector<Context*>* const stack = [] {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    return &the<std::deque<std::vector<Context*>>>().emplace_back();
  }();
  return *stack;
}

Status answer(const std::function<void()>& body, const char* function) {
  const std::lock_guard lock(the<std::mutex>());
  try {
    fail_if_told_to(function);
    body();
    return Status::success;
  } catch (const Status& status) {
    return status;
  }
}

Status answer_in_context(const std::function<void(Context&)>& body, const char* function) {
  const auto in_context = [&] {
    require(!context_stack().empty(), Status::invalid_context);
    Context& context = *context_stack().back();
    require(context.fault == Status::success, context.fault);
    body(context);
  };
  return answer(in_context, function);
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

Status cuInit(unsigned flags) {
  return answer([&] {
    require(flags == 0);
    require(!gpus().empty(), Status::no_device);
  });
}
Status cuDriverGetVersion(int* version) {
  return answer([&] { *version = driver_version(); });
}
Status cuGetErrorName(unsigned status, const char** name) {
  return answer([&] { *name = kept("CUDA_ERROR_" + std::to_string(status)); });
}
Status cuGetErrorString(unsigned status, const char** text) {
  return answer([&] { *text = kept("the fake driver's error " + std::to_string(status)); });
}

// Ferry never calls this, but a real NVRTC 12.9 crashes beside a driver that lacks it.
Status cuGetExportTable(const void** /*table*/, const void* /*id*/) { return Status::not_found; }

Status cuDeviceGetCount(int* count) {
  return answer([&] { *count = static_cast<int>(gpus().size()); });
}
Status cuDeviceGet(int* device, int ordinal) {
  return answer([&] {
    require(ordinal >= 0 && ordinal < std::ssize(gpus()), Status::invalid_device);
    *device = ordinal;
  });
}
Status cuDeviceGetName(char* name, int room, int device) {
  return answer([&] {
    std::snprintf(name, static_cast<std::size_t>(room), "Fake sm_%d on a CPU",
                  gpu_at(device).architecture);
  });
}
Status cuDeviceTotalMem_v2(std::size_t* bytes, int device) {
  return answer([&] {
    gpu_at(device);
    *bytes = memory_bytes;
  });
}
Status cuDeviceGetAttribute(int* value, unsigned attribute, int device) {
  return answer([&] { *value = attribute_of(gpu_at(device), attribute); });
}

Status cuDevicePrimaryCtxRetain(Context** handle, int device) {
  return answer([&] {
    require(!gpu_at(device).is_busy, Status::device_unavailable);
    Context& context = the<Contexts>()[device];
    context.ordinal = device;
    ++context.references;
    *handle = &context;
  });
}
Status cuDevicePrimaryCtxRelease_v2(int device) {
  return answer([&] {
    Context& context = the<Contexts>()[device];
    require(context.references > 0, Status::invalid_context);
    if (--context.references == 0) context.fault = Status::success;
  });
}
Status cuCtxGetCurrent(Context** handle) {
  return answer([&] { *handle = context_stack().empty() ? nullptr : context_stack().back(); });
}
Status cuCtxPushCurrent_v2(Context* handle) {
  return answer([&] {
    require(handle && handle->references > 0, Status::invalid_context);
    context_stack().push_back(handle);
  });
}
Status cuCtxPopCurrent_v2(Context** handle) {
  return answer([&] {
    require(!context_stack().empty(), Status::invalid_context);
    *handle = context_stack().back();
    context_stack().pop_back();
  });
}
Status cuCtxSynchronize() {
  return answer_in_context([](Context&) {});
}

std::size_t fake_cuda_live_objects() {
  const std::lock_guard lock(the<std::mutex>());
  std::size_t count = allocation_count() + stream_and_event_count() + module_count();
  for (const auto& [ordinal, context] : the<Contexts>())
    count += static_cast<std::size_t>(context.references);
  return count;
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace fake_cuda
