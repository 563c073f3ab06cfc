#include "core/installation.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include "core/fail.hpp"

namespace ferry {
namespace fs = std::filesystem;
namespace {

fs::path find_sim_folder() {
  std::error_code ignored;
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&find_sim_folder), &self);
  // `library` finds the folder for libferry.so and the Python module, and `prefix` finds it for a
  // program in bin/.
  const fs::path library =
      fs::canonical(self.dli_fname ? self.dli_fname : "", ignored).parent_path();
  const fs::path prefix = fs::canonical("/proc/self/exe", ignored).parent_path().parent_path();
  for (const fs::path& lib : {library, library / "lib", prefix / FERRY_LIBDIR, prefix / "lib"}) {
    if (lib.is_absolute() && fs::is_directory(lib / "ferry/sim/include", ignored))
      return lib / "ferry/sim";
  }
  fail(Error::Kind::unavailable,
       fmt::format("the folder ferry/sim is missing from {}", (prefix / FERRY_LIBDIR).string()),
       "Install or move Ferry as a whole: kernels on the CPU need the files in it.");
}

}  // namespace

const fs::path& sim_folder() {
  static const fs::path folder = find_sim_folder();
  return folder;
}

}  // namespace ferry
