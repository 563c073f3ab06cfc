#include "backends/cuda/nvrtc.hpp"

#include <algorithm>

#include "backends/cuda/installations.hpp"
#include "core/fail.hpp"
#include "core/library.hpp"
#include "core/text.hpp"

namespace ferry::backend::cuda {
namespace {

Nvrtc load_nvrtc(const std::string& name) {
  const Library library(name);
  Nvrtc nvrtc;
#define FERRY_BIND(member, symbol, ...) library.bind(nvrtc.member, #symbol);
  FERRY_NVRTC_FUNCTIONS(FERRY_BIND)
#undef FERRY_BIND
  std::error_code ignored;
  nvrtc.path = std::filesystem::canonical(library.path(), ignored);
  nvrtc.include_dirs = headers_beside(nvrtc.path);

  int major = 0;
  int minor = 0;
  int count = 0;
  nvrtc.version(&major, &minor);
  nvrtc.architecture_count(&count);
  nvrtc.release = {version_of(major, minor), std::vector<int>(static_cast<std::size_t>(count))};
  nvrtc.architectures(nvrtc.release.architectures.data());

  // NVRTC opens its builtins by soname. Outside the loader's path, that works only if the library
  // is already loaded.
  const std::filesystem::path builtins =
      nvrtc.path.parent_path() / fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
  if (exists(builtins, ignored)) static_cast<void>(Library(builtins));
  return nvrtc;
}

}  // namespace

Nvrtc find_nvrtc(const Gpu& gpu) {
  std::vector<std::string> lines{
      fmt::format("compiling needs NVRTC, CUDA's run-time compiler, and none was found for sm_{}",
                  gpu.architecture)};
  const std::vector<std::string> candidates = nvrtc_candidates(major_of(gpu.driver_version));
  for (const std::string& candidate : candidates) {
    try {
      Nvrtc nvrtc = load_nvrtc(candidate);
      target_for(gpu, nvrtc.release, nvrtc.path);
      return nvrtc;
    } catch (const Error& error) {
      // A soname that the loader cannot find is not worth reporting, and several candidates may
      // lead to the same library.
      const std::string& reason = error.details().problem;
      const bool is_absent = candidates.size() > 1 && !contains(candidate, "/") &&
                             reason.starts_with(candidate + ": cannot open");
      if (!is_absent && std::ranges::count(lines, reason) == 0) lines.push_back(reason);
    }
  }
  fail(Error::Kind::unavailable, join(lines, "\n"), advice_on_nvrtc(gpu));
}

}  // namespace ferry::backend::cuda
