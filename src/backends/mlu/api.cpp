#include "backends/mlu/api.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "core/fail.hpp"
#include "core/installation.hpp"
#include "core/text.hpp"

namespace ferry::backend::mlu {
namespace {

constexpr const char* simulator_mark = "ferry_simulated_mlus";

/// The runtime that the program itself links, since only that knows the program's handles.
std::optional<Library> linked_library() {
  Dl_info info{};
  const void* const function = dlsym(RTLD_DEFAULT, "cnrtMalloc");
  if (!function || dladdr(function, &info) == 0) return {};
  return Library(info.dli_fname);
}

Library find_simulator(const std::string& asked) {
  if (asked != "mlu" && asked != "mlu-old" && asked != "mlu220") {
    fail(Error::Kind::unavailable, fmt::format("FERRY_SIMULATE is \"{}\"", asked),
         "It may be mlu; mlu-old, for CNRT 4 on an MLU270; or mlu220.");
  }
  // Validate the variable here, because the simulator cannot report a bad value.
  environment_number("FERRY_SIMULATED_MLUS", 1, 8);
  if (const auto linked = linked_library(); linked && linked->has(simulator_mark)) return *linked;
  return Library(sim_folder() / (asked == "mlu" ? "cnrt-6" : "cnrt-4") / "libcnrt.so");
}

Library find_vendors() {
  if (const auto linked = linked_library()) return *linked;
  const std::string home = environment("NEUWARE_HOME");
  const std::string path = (home.empty() ? "/usr/local/neuware" : home) + "/lib64/libcnrt.so";
  try {
    std::error_code ignored;
    const bool is_meant = !home.empty() || std::filesystem::exists(path, ignored);
    return Library(is_meant ? path : "libcnrt.so");
  } catch (const Error& error) {
    fail(Error::Kind::unavailable, fmt::format("no Cambricon runtime: {}", error.what()),
         "Set NEUWARE_HOME or FERRY_CNRT_LIBRARY, or FERRY_SIMULATE=mlu for a simulated one.");
  }
}

Library find_library() {
  if (const std::string asked = environment("FERRY_SIMULATE"); !asked.empty())
    return find_simulator(asked);
  if (const std::string named = environment("FERRY_CNRT_LIBRARY"); !named.empty())
    return Library(named);
  Library library = find_vendors();
  if (library.has(simulator_mark)) {
    fail(Error::Kind::unavailable, fmt::format("{} is Ferry's simulator", library.path()),
         "Set FERRY_SIMULATE=mlu to use it.");
  }
  return library;
}

}  // namespace

Api::Api(const Library& library, bool is_4) : is_simulated(library.has(simulator_mark)) {
  const auto pick = [&](const char* in_4, const char* later) { return is_4 ? in_4 : later; };
#define FERRY_BIND(member, symbol_in_4, symbol, ...) \
  library.bind(member, pick(#symbol_in_4, #symbol));
  FERRY_CNRT_FUNCTIONS(FERRY_BIND)
#undef FERRY_BIND
  library.bind(error_text_, "cnrtGetErrorStr");
  if (library.has("cnrtGetErrorName")) library.bind(error_name_, "cnrtGetErrorName");
}

void Api::check(Result result, std::string_view doing) const {
  if (result == Result::success) return;
  fail_as(is_out_of_memory(result) ? Error::Kind::out_of_memory : Error::Kind::system, result,
          doing);
}

// When it is the driver that finds no room, CNRT says only that the driver failed. Cambricon's own
// PyTorch backend takes that for a lack of memory too.
void Api::check_allocation(Result result, std::string_view doing) const {
  if (is_from_driver(result)) fail_as(Error::Kind::out_of_memory, result, doing);
  check(result, doing);
}

void Api::fail_as(Error::Kind kind, Result result, std::string_view doing) const {
  const char* const text = error_text_(result);
  const char* const name = error_name_ ? error_name_(result) : nullptr;
  throw Error(
      {.kind = kind,
       .problem = fmt::format("{} failed{}: {}", doing, is_simulated ? " on the simulated MLU" : "",
                              text ? text : "unknown error"),
       .code = name ? name : fmt::format("cnrtRet_t {}", static_cast<unsigned>(result))});
}

const Api& api() {
  // Never destroyed, and cnrtDestroy never called: the program may use the runtime at exit.
  static const Api* const loaded = [] {
    const Library library = find_library();
    return (library.has("cnrtSetDevice") ? bind_cnrt_5(library) : bind_cnrt_4(library)).release();
  }();
  return *loaded;
}

}  // namespace ferry::backend::mlu
