// CNRT 4, which came with the MLU220 and the MLU270.
#include <array>
#include <cstring>

#include "backends/mlu/api.hpp"
#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry::backend::mlu {
namespace {

constexpr Result fake_device{1};
constexpr Result old_not_ready{632006};
constexpr Result old_no_memory{632008};
constexpr Result old_busy{632014};
constexpr Result old_driver_failed{632046};

struct DeviceRecord {
  std::array<char, 64> name;
  enum class Model : unsigned { mlu270 = 5 } model;
  int cores;
};

// clang-format off
#define FERRY_CNRT_4_FUNCTIONS(X)                                                  \
  X(init_,             cnrtInit,             unsigned)                             \
  X(version_,          cnrtGetVersion,       unsigned*)                            \
  X(handle_of_,        cnrtGetDeviceHandle,  std::uint64_t*, int)                  \
  X(choose_,           cnrtSetCurrentDevice, std::uint64_t)                        \
  X(chosen_,           cnrtGetCurrentDevice, std::uint64_t*)                       \
  X(describe_,         cnrtGetDeviceInfo,    DeviceRecord*, int)                   \
  X(megabytes_,        cnrtGetMemInfo,       std::size_t*, std::size_t*, int)      \
  X(find_allocation_,  cnrtGetMemorySize,    void**, void*, std::size_t*)          \
  X(allocate_pinned_,  cnrtMallocHost,       void**, std::size_t, int)             \
  X(fill_,             cnrtMemsetD8Async,    void*, std::uint8_t, std::size_t, QueueHandle) \
  X(destroy_notifier_, cnrtDestroyNotifier,  NotifierHandle*)                      \
  X(microseconds_,     cnrtNotifierDuration, NotifierHandle, NotifierHandle, float*)
// clang-format on

class Cnrt4 final : public Api {
 public:
  explicit Cnrt4(const Library& library) : Api(library, true) {
#define FERRY_BIND(member, symbol, ...) library.bind(member, #symbol);
    FERRY_CNRT_4_FUNCTIONS(FERRY_BIND)
#undef FERRY_BIND
    const Result result = init_(0);
    if (result == fake_device) fail(Error::Kind::unavailable, "CNRT has only its fake device");
    check(result, "starting CNRT");
  }

  std::string version() const override {
    unsigned number = 0;
    check(version_(&number), "reading the runtime's version");
    return fmt::format("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
  }

  /// With CNRT_DEFAULT_DEVICE set, the runtime returns that device's handle for every ordinal.
  std::optional<int> forced_ordinal() const override {
    return environment_number("CNRT_DEFAULT_DEVICE", 0, 1023);
  }
  Choice choice_of(int ordinal) const override {
    Choice handle = 0;
    check(handle_of_(&handle, ordinal), "finding a device");
    return handle;
  }
  std::optional<Choice> chosen() const override {
    Choice handle = 0;
    return succeeds(chosen_(&handle)) ? std::optional(handle) : std::nullopt;
  }
  Result choose(Choice choice) const override { return choose_(choice); }

  Description describe(int ordinal) const override {
    const DeviceRecord record = record_of(ordinal);
    return {{record.name.data(), strnlen(record.name.data(), record.name.size())},
            static_cast<std::size_t>(record.cores),
            Current(choice_of(ordinal))->usage().total_bytes,
            0};
  }
  /// CNRT 4.7 promises cnrtMemcpyAsync on the MLU270 alone, and 4.10 does not say.
  bool queues_copies(int ordinal) const override {
    return record_of(ordinal).model == DeviceRecord::Model::mlu270;
  }
  Usage usage() const override {
    constexpr int all_channels = -1;
    std::size_t unused = 0;
    std::size_t total = 0;
    check(megabytes_(&unused, &total, all_channels), "reading a device's memory size");
    return {unused * mib, total * mib};
  }
  std::optional<Allocation> find_allocation(void* address) const override {
    Allocation found;
    if (!succeeds(find_allocation_(&found.start, address, &found.bytes))) return {};
    return found;
  }
  Result allocate_pinned(void** pointer, std::size_t bytes) const override {
    constexpr int page_locked = 0;  // The default type. The one named LOCKED is withdrawn.
    return allocate_pinned_(pointer, bytes, page_locked);
  }
  Result fill(void* to, std::uint8_t byte, std::size_t bytes, QueueHandle queue) const override {
    return fill_(to, byte, bytes, queue);
  }

  void destroy_notifier(NotifierHandle notifier) const override { destroy_notifier_(&notifier); }
  double seconds_between(NotifierHandle start, NotifierHandle end) const override {
    float microseconds = 0;
    check(microseconds_(start, end, &microseconds), "timing two events");
    return microseconds / 1e6;
  }

  bool is_pending(Result result) const override {
    return result == old_not_ready || result == old_busy;
  }
  bool is_out_of_memory(Result result) const override { return result == old_no_memory; }
  bool is_from_driver(Result result) const override { return result == old_driver_failed; }

 private:
  DeviceRecord record_of(int ordinal) const {
    DeviceRecord record{};
    check(describe_(&record, ordinal), "describing a device");
    return record;
  }

#define FERRY_DECLARE(member, symbol, ...) Result (*member)(__VA_ARGS__);
  FERRY_CNRT_4_FUNCTIONS(FERRY_DECLARE)
#undef FERRY_DECLARE
};

}  // namespace

std::unique_ptr<Api> bind_cnrt_4(const Library& library) {
  return std::make_unique<Cnrt4>(library);
}

}  // namespace ferry::backend::mlu
