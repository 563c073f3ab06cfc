#pragma once

#include <optional>

#include "runtime/bundle.hpp"

namespace ferry::detail {

struct AheadRequest {
  std::string path;
  CompileOptions options{};
  /// The GPUs to build for, such as 90 for sm_90. The default is each major architecture that NVRTC
  /// knows, if NVRTC is installed.
  std::optional<std::vector<int>> cuda_architectures{};
};

struct BuiltAhead {
  Bundle bundle;
  /// The targets that were built, such as "x86-64-v3" or "sm_90".
  std::vector<std::string> targets{};
  /// Why it has no code for CUDA, if it has none.
  std::string cuda_absence{};
};

BuiltAhead build_ahead(const AheadRequest& request);

}  // namespace ferry::detail
