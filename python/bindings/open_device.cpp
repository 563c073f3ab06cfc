#include "bindings/open_device.hpp"

#include <ferry/native.hpp>

#include "runtime/allocation.hpp"

namespace ferry::python {

OpenDevice::OpenDevice(Device opened)
    : device(std::move(opened)),
      default_queue(device.default_queue()),
      runs_on_host(detail::state_of(device)->runs_on_the_host()),
      cuda_ordinal(device.info().backend == "cuda" ? std::stoi(device.id().substr(5)) : -1),
      address_space(std::make_shared<detail::Allocation>(
          detail::state_of(device), std::make_unique<backend::ForeignMemory>(0), SIZE_MAX)) {}

OpenDevice& OpenDevice::open(std::string_view id) {
  static std::mutex mutex;
  static auto& devices = *new std::map<std::string, OpenDevice*>;
  const Device opened = Device::open(id);
  const std::lock_guard lock(mutex);
  OpenDevice*& kept = devices[opened.id()];
  if (!kept) kept = new OpenDevice(opened);
  return *kept;
}

const Queue& OpenDevice::queue_on(void* stream) {
  // 1 is another name of the legacy stream, and that keeps order with 2, each thread's own.
  if (reinterpret_cast<std::uintptr_t>(stream) <= 2) stream = nullptr;
  const std::lock_guard lock(mutex_);
  if (const auto known = streams_.find(stream); known != streams_.end()) return known->second;
  return streams_.emplace(stream, cuda::borrow_stream(device, static_cast<CUstream_st*>(stream)))
      .first->second;
}

}  // namespace ferry::python
