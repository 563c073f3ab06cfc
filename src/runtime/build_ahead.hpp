#pragma once

#include <optional>

#include "runtime/bundle.hpp"

namespace ferry::detail {

struct AheadRequest {
  std::string path;
  CompileOptions options{};
  /// As 90 for sm_90. With no list, it is each major one that NVRTC knows, if there is an NVRTC.
  std::optional<std::vector<int>> cuda_architectures{};
};

struct BuiltAhead {
  Bundle bundle;
  /// What it was built for, as "x86-64-v3" or "sm_90".
  std::vector<std::string> targets{};
  /// Why it has no code for CUDA, if it has none.
  std::string cuda_absence{};
};

BuiltAhead build_ahead(const AheadRequest& request);

}  // namespace ferry::detail
