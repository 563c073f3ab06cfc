#pragma once

#include <cstddef>
#include <cstdint>
#include <ferry/error.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/library.hpp"

// What Ferry uses of Cambricon's runtime, CNRT. Most names changed at CNRT 5, and so did the error
// numbers. This file shares no declaration with Ferry's simulator, so that the tests compare two
// independent readings of the API.
namespace ferry::backend::mlu {

/// Only success has the same number in every version of CNRT.
enum class Result : unsigned { success = 0 };

/// The numbers differ from those of cudaMemcpyKind.
enum class Direction : unsigned { upload = 0, within_device = 1, download = 2 };

using QueueHandle = struct OpaqueQueue*;
using NotifierHandle = struct OpaqueNotifier*;

// The functions that differ in no more than their names: a member of Api, then its symbol in
// CNRT 4 and in later ones.
// clang-format off
#define FERRY_CNRT_FUNCTIONS(X)                                                                    \
  X(take_last_error, cnrtGetLastErr,        cnrtGetLastError,      void)                           \
  X(device_count,    cnrtGetDeviceCount,    cnrtGetDeviceCount,    unsigned*)                      \
  X(finish_device,   cnrtSyncDevice,        cnrtSyncDevice,        void)                           \
  X(allocate,        cnrtMalloc,            cnrtMalloc,            void**, std::size_t)            \
  X(free,            cnrtFree,              cnrtFree,              void*)                          \
  X(free_pinned,     cnrtFreeHost,          cnrtFreeHost,          void*)                          \
  X(copy,            cnrtMemcpyAsync,       cnrtMemcpyAsync,       void*, const void*,             \
    std::size_t, QueueHandle, Direction)                                                           \
  X(copy_now,        cnrtMemcpy,            cnrtMemcpy,            void*, const void*,             \
    std::size_t, Direction)                                                                        \
  X(create_queue,    cnrtCreateQueue,       cnrtQueueCreate,       QueueHandle*)                   \
  X(destroy_queue,   cnrtDestroyQueue,      cnrtQueueDestroy,      QueueHandle)                    \
  X(finish_queue,    cnrtSyncQueue,         cnrtQueueSync,         QueueHandle)                    \
  X(create_notifier, cnrtCreateNotifier,    cnrtNotifierCreate,    NotifierHandle*)                \
  X(place_notifier,  cnrtPlaceNotifier,     cnrtPlaceNotifier,     NotifierHandle, QueueHandle)    \
  X(query_notifier,  cnrtQueryNotifier,     cnrtQueryNotifier,     NotifierHandle)                 \
  X(finish_notifier, cnrtWaitNotifier,      cnrtWaitNotifier,      NotifierHandle)                 \
  X(hold_back,       cnrtQueueWaitNotifier, cnrtQueueWaitNotifier, NotifierHandle, QueueHandle,    \
    unsigned)
// clang-format on

/// One interface over CNRT 4 and later versions. A function that takes no ordinal works on the
/// calling thread's current device.
class Api {
 public:
  /// Identifies a device when making it current: a handle in CNRT 4, and the ordinal in later ones.
  using Choice = std::uint64_t;

  struct Description {
    std::string name;
    std::size_t cores;
    std::size_t memory_bytes;
    std::size_t cache_bytes;
  };
  struct Usage {
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
  };
  struct Allocation {
    void* start = nullptr;
    std::size_t bytes = 0;
    std::optional<int> ordinal{};
  };

  Api(const Api&) = delete;
  Api& operator=(const Api&) = delete;
  virtual ~Api() = default;

#define FERRY_DECLARE(member, symbol_in_4, symbol, ...) Result (*member)(__VA_ARGS__);
  FERRY_CNRT_FUNCTIONS(FERRY_DECLARE)
#undef FERRY_DECLARE

  /// This is null if the library has no 2D copy. Unlike `copy`, it takes the direction before the
  /// queue.
  Result (*copy_rows)(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                      std::size_t width, std::size_t height, Direction, QueueHandle) = nullptr;

  virtual std::string version() const = 0;
  /// Returns the device's ordinal if an environment variable restricts the process to one device.
  virtual std::optional<int> forced_ordinal() const { return {}; }
  virtual Choice choice_of(int ordinal) const = 0;
  virtual std::optional<Choice> chosen() const = 0;
  virtual Result choose(Choice choice) const = 0;

  virtual Description describe(int ordinal) const = 0;
  /// Whether the device has asynchronous copies. If not, it has only copy_now.
  virtual bool queues_copies(int /*ordinal*/) const { return true; }
  virtual Usage usage() const = 0;
  /// Nothing if the address is not in device memory.
  virtual std::optional<Allocation> find_allocation(void* address) const = 0;
  virtual Result allocate_pinned(void** pointer, std::size_t bytes) const = 0;
  virtual Result fill(void* to, std::uint8_t byte, std::size_t bytes, QueueHandle queue) const = 0;

  virtual void destroy_notifier(NotifierHandle notifier) const = 0;
  virtual double seconds_between(NotifierHandle start, NotifierHandle end) const = 0;

  virtual bool is_pending(Result result) const = 0;
  virtual bool is_out_of_memory(Result result) const = 0;
  /// Whether `result` is CNRT's generic code for a failure in the driver.
  virtual bool is_from_driver(Result result) const = 0;

  /// Unless `result` is success, throws an Error that says "`doing` failed".
  void check(Result result, std::string_view doing) const;
  /// Like check(), for a call that allocates: a failure in the driver counts as a lack of memory.
  void check_allocation(Result result, std::string_view doing) const;
  /// For a call that is allowed to fail. It clears CNRT's last error, which the user's program
  /// would otherwise take for the failure of one of its own launches.
  bool succeeds(Result result) const {
    if (result != Result::success) take_last_error();
    return result == Result::success;
  }

  const bool is_simulated;

 protected:
  Api(const Library& library, bool is_4);

 private:
  [[noreturn]] void fail_as(Error::Kind kind, Result result, std::string_view doing) const;

  const char* (*error_text_)(Result);
  const char* (*error_name_)(Result) = nullptr;
};

std::unique_ptr<Api> bind_cnrt_4(const Library& library);
std::unique_ptr<Api> bind_cnrt_5(const Library& library);

/// Loads and initialises CNRT on first use. If there is none, it throws the reason.
const Api& api();

/// Makes a device current on this thread for a scope, and then restores the previous one. The
/// constructor never throws, so destructors can use it.
class Current {
 public:
  explicit Current(Api::Choice device) : api_(api()), earlier_(api_.chosen()) {
    if (earlier_ == device) earlier_.reset();
    // Never skip this: CNRT reports the first device as current on a thread that has chosen none.
    result_ = api_.choose(device);
  }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {
    if (earlier_) api_.choose(*earlier_);
  }

  /// Lets a temporary guard one call. It throws if the device could not be chosen.
  const Api* operator->() const {
    api_.check(result_, "choosing the device");
    return &api_;
  }

 private:
  const Api& api_;
  std::optional<Api::Choice> earlier_;
  Result result_;
};

}  // namespace ferry::backend::mlu
