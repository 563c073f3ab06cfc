#pragma once

#include <fmt/core.h>

#include "cli/common/command.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"

namespace ferry::cli {

inline Option sarif_option(std::string& path) {
  return {"--sarif", &path, "PATH", "Write the findings there as SARIF, for a pull request"};
}

/// --sarif is easily taken for a flag with no value, and then names the user's source.
inline void require_place_for_sarif(const std::filesystem::path& path) {
  std::error_code ignored;
  if (path.extension() != ".sarif" && path.extension() != ".json" && is_regular_file(path, ignored))
    refuse(fmt::format("the findings would replace {}", path.string()),
           "Give --sarif a path that ends in .sarif.");
  check_output(path);
}

}  // namespace ferry::cli
