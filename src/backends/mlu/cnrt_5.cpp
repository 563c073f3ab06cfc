// CNRT 5 and later.
#include <array>

#include "backends/mlu/api.hpp"
#include "core/arithmetic.hpp"
#include "core/fail.hpp"

namespace ferry::backend::mlu {
namespace {

constexpr Result not_ready{1};
constexpr Result no_host_memory{100010};
constexpr Result no_memory{100100};
constexpr Result no_memory_in_4{632008};  // From a simulator that the program uses as CNRT 4.
constexpr Result busy{632014};
constexpr Result driver_failed{632015};

enum class Attribute : unsigned {
  clusters = 0x205,
  cores_per_cluster = 0x206,
  l2_bytes = 0x301,
  megabytes = 0x405,
};

// New releases add fields to these two structs, so each has room to spare.

struct Properties {
  std::array<char, 256> name;
  std::array<std::uint64_t, 512> rest;
};

struct PointerAttributes {
  enum class Type : unsigned { device = 2 } type;
  int ordinal;
  std::size_t bytes;
  void* on_device;
  void* on_host;
  int cache_mode;
  void* start;
  std::array<std::uint64_t, 32> rest;
};

// clang-format off
#define FERRY_CNRT_5_FUNCTIONS(X)                                                       \
  X(version_,          cnrtGetLibVersion,        int*, int*, int*)                      \
  X(choose_,           cnrtSetDevice,            int)                                   \
  X(chosen_,           cnrtGetDevice,            int*)                                  \
  X(attribute_,        cnrtDeviceGetAttribute,   int*, Attribute, int)                  \
  X(usage_,            cnrtMemGetInfo,           std::size_t*, std::size_t*)            \
  X(find_allocation_,  cnrtPointerGetAttributes, PointerAttributes*, const void*)       \
  X(allocate_pinned_,  cnrtHostMalloc,           void**, std::size_t)                   \
  X(fill_,             cnrtMemsetAsync,          void*, int, std::size_t, QueueHandle)  \
  X(destroy_notifier_, cnrtNotifierDestroy,      NotifierHandle)                        \
  X(milliseconds_,     cnrtNotifierElapsedTime,  NotifierHandle, NotifierHandle, float*)
// clang-format on

class Cnrt5 final : public Api {
 public:
  explicit Cnrt5(const Library& library) : Api(library, false) {
#define FERRY_BIND(member, symbol, ...) library.bind(member, #symbol);
    FERRY_CNRT_5_FUNCTIONS(FERRY_BIND)
#undef FERRY_BIND
    constexpr const char* newest = "cnrtGetDeviceProperties_V3";
    library.bind(properties_, library.has(newest) ? newest : "cnrtGetDeviceProperties");
    if (library.has("cnrtMemcpyAsync_V3")) library.bind(copy, "cnrtMemcpyAsync_V3");
    if (library.has("cnrtMemcpy2DAsync")) library.bind(copy_rows, "cnrtMemcpy2DAsync");
  }

  std::string version() const override {
    int major = 0;
    int minor = 0;
    int patch = 0;
    check(version_(&major, &minor, &patch), "reading the runtime's version");
    return fmt::format("{}.{}.{}", major, minor, patch);
  }

  Choice choice_of(int ordinal) const override { return static_cast<Choice>(ordinal); }
  std::optional<Choice> chosen() const override {
    int ordinal = 0;
    return succeeds(chosen_(&ordinal)) ? std::optional(choice_of(ordinal)) : std::nullopt;
  }
  Result choose(Choice choice) const override { return choose_(static_cast<int>(choice)); }

  /// This opens no device, since another process may be using one exclusively.
  Description describe(int ordinal) const override {
    Properties properties{};
    check(properties_(&properties, ordinal), "describing a device");
    properties.name.back() = '\0';
    const auto read = [&](Attribute which) {
      int value = 0;
      return succeeds(attribute_(&value, which, ordinal)) ? static_cast<std::size_t>(value) : 0;
    };
    return {properties.name.data(), read(Attribute::clusters) * read(Attribute::cores_per_cluster),
            read(Attribute::megabytes) * mib, read(Attribute::l2_bytes)};
  }
  Usage usage() const override {
    Usage now;
    check(usage_(&now.free_bytes, &now.total_bytes), "reading a device's memory size");
    return now;
  }
  std::optional<Allocation> find_allocation(void* address) const override {
    PointerAttributes found{};
    if (!succeeds(find_allocation_(&found, address)) ||
        found.type != PointerAttributes::Type::device || !found.start)
      return {};
    return Allocation{found.start, found.bytes, found.ordinal};
  }
  Result allocate_pinned(void** pointer, std::size_t bytes) const override {
    return allocate_pinned_(pointer, bytes);
  }
  Result fill(void* to, std::uint8_t byte, std::size_t bytes, QueueHandle queue) const override {
    return fill_(to, byte, bytes, queue);
  }

  void destroy_notifier(NotifierHandle notifier) const override { destroy_notifier_(notifier); }
  /// cnrtNotifierDuration would count only the time of kernels.
  double seconds_between(NotifierHandle start, NotifierHandle end) const override {
    float milliseconds = 0;
    check(milliseconds_(start, end, &milliseconds), "timing two events");
    return milliseconds / 1e3;
  }

  bool is_pending(Result result) const override { return result == not_ready || result == busy; }
  bool is_out_of_memory(Result result) const override {
    return result == no_memory || result == no_host_memory || result == no_memory_in_4;
  }
  bool is_from_driver(Result result) const override { return result == driver_failed; }

 private:
#define FERRY_DECLARE(member, symbol, ...) Result (*member)(__VA_ARGS__);
  FERRY_CNRT_5_FUNCTIONS(FERRY_DECLARE)
#undef FERRY_DECLARE
  Result (*properties_)(Properties*, int);
};

}  // namespace

std::unique_ptr<Api> bind_cnrt_5(const Library& library) {
  return std::make_unique<Cnrt5>(library);
}

}  // namespace ferry::backend::mlu
