// Mistakes with Cambricon's runtime.
#include <cnrt.h>

#include "cases.h"

namespace {

// CNRT 4 wants cnrtInit before any other call.
class Runtime {
 public:
  Runtime() {
    cnrtDev_t device = 0;
    cnrtInit(0);
    cnrtGetDeviceHandle(&device, 0);
    cnrtSetCurrentDevice(device);
  }
  Runtime(const Runtime&) = delete;
  ~Runtime() { cnrtDestroy(); }
};

constexpr cnrtMemTransDir_t to_device = CNRT_MEM_TRANS_DIR_HOST2DEV;
constexpr cnrtMemTransDir_t to_host = CNRT_MEM_TRANS_DIR_DEV2HOST;

}  // namespace

CASE(wrong_direction) {
  const Runtime runtime;
  int sent = 5;
  int got = 0;
  void* device = nullptr;
  cnrtMalloc(&device, sizeof sent);
  cnrtMemcpy(device, &sent, sizeof sent, to_device);
  cnrtMemcpy(&got, device, sizeof got, fixed ? to_host : to_device);  // wrong_direction: bad-copy
  cnrtFree(device);
  return got == sent;
}

CASE(too_long) {
  const Runtime runtime;
  std::vector<int> host = counting(64);
  const size_t bytes = host.size() * sizeof(int);
  void* device = nullptr;
  cnrtMalloc(&device, fixed ? bytes : host.size());
  const cnrtRet_t result = cnrtMemcpy(device, host.data(), bytes, to_device);  // too_long: bad-copy
  cnrtFree(device);
  return result == CNRT_RET_SUCCESS;
}

CASE(copy_from_freed) {
  const Runtime runtime;
  int sent = 5;
  int got = 0;
  void* device = nullptr;
  cnrtMalloc(&device, sizeof sent);
  cnrtMemcpy(device, &sent, sizeof sent, to_device);
  if (!fixed) cnrtFree(device);
  cnrtMemcpy(&got, device, sizeof got, to_host);  // copy_from_freed: use-after-free
  if (fixed) cnrtFree(device);
  return got == sent;
}

CASE(freed_twice) {
  const Runtime runtime;
  void* device = nullptr;
  cnrtMalloc(&device, 256);
  if (!fixed) cnrtFree(device);
  return cnrtFree(device) == CNRT_RET_SUCCESS;  // freed_twice: bad-free
}

CASE(free_host_pointer) {
  const Runtime runtime;
  std::vector<char> host(256);
  void* device = nullptr;
  cnrtMalloc(&device, host.size());
  void* const pointer = fixed ? device : host.data();
  return cnrtFree(pointer) == CNRT_RET_SUCCESS;  // free_host_pointer: bad-free then leak
}

CASE(host_reads) {
  const Runtime runtime;
  int sent = 5;
  int got = 0;
  void* device = nullptr;
  cnrtMalloc(&device, sizeof sent);
  cnrtMemcpy(device, &sent, sizeof sent, to_device);
  if (fixed) {
    cnrtMemcpy(&got, device, sizeof got, to_host);
  } else {
    got = *static_cast<int*>(device);  // host_reads: device-pointer-on-host
  }
  cnrtFree(device);
  return got == sent;
}

CASE(never_freed) {
  const Runtime runtime;
  void* device = nullptr;
  cnrtMalloc(&device, 256);  // never_freed: leak
  if (fixed) cnrtFree(device);
  return device != nullptr;
}

CASE(no_init) {
  if (fixed) cnrtInit(0);
  cnrtDev_t device = 0;
  cnrtGetDeviceHandle(&device, 0);  // no_init: missing-init
  const bool right = cnrtSetCurrentDevice(device) == CNRT_RET_SUCCESS;
  cnrtDestroy();
  return right;
}

// From CNRT 5 on there is no cnrtInit to leave out.
CASE(later_runtime) {
  int sent = 5;
  int got = 0;
  void* device = nullptr;
  cnrtQueue_t queue = nullptr;
  cnrtSetDevice(0);
  cnrtQueueCreate(&queue);
  cnrtMalloc(&device, sizeof sent);
  cnrtMemcpyAsync(device, &sent, sizeof sent, queue, cnrtMemcpyHostToDev);
  cnrtQueueSync(queue);
  cnrtMemcpy(&got, device, sizeof got, cnrtMemcpyDevToHost);
  cnrtFree(device);
  cnrtQueueDestroy(queue);
  return got == sent;
}
