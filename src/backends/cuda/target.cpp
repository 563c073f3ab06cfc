#include "backends/cuda/target.hpp"

#include <algorithm>

#include "core/fail.hpp"

namespace ferry::backend::cuda {

std::string Target::ptx() const { return fmt::format("compute_{}", architecture); }
std::string Target::code() const { return is_exact ? fmt::format("sm_{}", architecture) : ptx(); }

Target target_for(const Gpu& gpu, const Release& release, const std::string& compiler) {
  const auto rule_out = [&](const std::string& reason) {
    fail(Error::Kind::unavailable,
         fmt::format("{} is of CUDA {}, {}", compiler, format_version(release.version), reason));
  };
  if (release.version < oldest_release)
    rule_out(fmt::format("and Ferry needs {} or later", format_version(oldest_release)));

  Target target;
  for (const int architecture : release.architectures) {
    if (architecture <= gpu.architecture)
      target.architecture = std::max(target.architecture, architecture);
  }
  if (target.architecture == 0)
    rule_out(fmt::format("which no longer compiles for sm_{}", gpu.architecture));
  target.is_exact = target.architecture == gpu.architecture;

  // A driver loads the machine code of any release of its major version, but no newer PTX at all.
  if (target.is_exact ? major_of(release.version) > major_of(gpu.driver_version)
                      : release.version > gpu.driver_version) {
    rule_out(fmt::format("whose code is too new for the driver's CUDA {}",
                         format_version(gpu.driver_version)));
  }
  return target;
}

// CUDA 11 dropped sm_30, CUDA 12 the rest of Kepler, and CUDA 13 Maxwell, Pascal and Volta.
int newest_major_for(const Gpu& gpu) {
  const int driver_major = major_of(gpu.driver_version);
  if (gpu.architecture < 35 || driver_major < major_of(oldest_release)) return 0;
  if (gpu.architecture < 50) return 11;
  return gpu.architecture < 75 ? std::min(driver_major, 12) : driver_major;
}

std::string format_version(int version) {
  return fmt::format("{}.{}", major_of(version), version % 1000 / 10);
}

}  // namespace ferry::backend::cuda
