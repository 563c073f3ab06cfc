#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <vector>

// A libcuda.so.1 for tests of the CUDA backend. Device memory is the host's, and work is done
// before its call returns. It reads these variables at each call, so that a test can change them:
//
//   FAKE_CUDA_VERSION  The driver's, as in 12040. The default is 13000.
//   FAKE_CUDA_GPUS     Their architectures, as in "61,90". The default is "90". After one, " busy"
//                      gives it to another process, and " broken" fails each question about it.
//   FAKE_CUDA_FAIL     "cuMemAlloc_v2=2" makes that function fail with that number.
//
// It refuses what a real driver would: a call with no current context, a stale handle, a copy out
// of bounds, and code that the GPU cannot load. modules.cpp has the kernels that it runs.
//
// It shares no declaration with the backend, so a number that either has wrong fails a test.
namespace fake_cuda {

/// A function throws one of these to fail.
enum class Status : unsigned {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  device_unavailable = 46,
  no_device = 100,
  invalid_device = 101,
  invalid_image = 200,
  invalid_context = 201,
  no_binary_for_gpu = 209,
  unsupported_ptx_version = 222,
  invalid_handle = 400,
  not_found = 500,
  unknown = 999,
};

inline void require(bool condition, Status otherwise = Status::invalid_value) {
  if (!condition) throw Status{otherwise};
}

struct Gpu {
  int architecture;
  bool is_busy;
  bool is_broken;
};

constexpr std::size_t memory_bytes = std::size_t{1} << 30;
constexpr int max_shared_bytes = 99 << 10;

int driver_version();
std::vector<Gpu> gpus();

/// A GPU's primary context.
struct Context {
  int ordinal = 0;
  int references = 0;
  /// Once it is set, every call in the context gives it. Unlike a real driver, this one forgets it
  /// with the last reference, so that one process can run many tests.
  Status fault = Status::success;
  std::size_t used_bytes = 0;
};

/// The calling thread's contexts. The last is current.
std::vector<Context*>& context_stack();

/// Runs the body of a function of the driver, while no other runs.
Status answer(const std::function<void()>& body, const char* function = __builtin_FUNCTION());
/// The same, for a function that works in the current context.
Status answer_in_context(const std::function<void(Context&)>& body,
                         const char* function = __builtin_FUNCTION());

/// The objects of one kind, each with the context that it belongs to. A handle is an address.
template <class Object>
class Table {
 public:
  Object* add(const Context& owner) {
    auto* const object = new Object{};
    owners_[object] = &owner;
    return object;
  }
  const Context& owner_of(Object* handle) const {
    require(owners_.contains(handle), Status::invalid_handle);
    return *owners_.at(handle);
  }
  Object& find(const Context& context, Object* handle) const {
    require(&owner_of(handle) == &context, Status::invalid_handle);
    return *handle;
  }
  void remove(Object* handle) {
    require(owners_.erase(handle) == 1, Status::invalid_handle);
    delete handle;
  }
  std::size_t size() const { return owners_.size(); }

 private:
  std::map<Object*, const Context*> owners_;
};

struct Stream {};

/// The stream is the default one, or one of the context's.
void require_stream(const Context& context, Stream* stream);
/// These bytes, which must lie within one of the context's allocations on the device.
std::byte* device_bytes(const Context& context, unsigned long long address, std::size_t bytes);

std::size_t allocation_count();
std::size_t stream_and_event_count();
std::size_t module_count();

/// Never destroyed, since a program may release what it holds at exit.
template <class State>
State& the() {
  static auto* const state = new State;
  return *state;
}

}  // namespace fake_cuda

/// How many references to contexts, allocations, streams, events and modules are held.
extern "C" std::size_t fake_cuda_live_objects();
