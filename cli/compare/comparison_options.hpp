#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/common/command.hpp"
#include "ndarray/array_pair.hpp"

// What `ferry compare` and `ferry launch` share.
namespace ferry::cli {

struct ComparisonOptions {
  bool is_exact = false;
  std::optional<std::int64_t> ulps;
  std::optional<double> relative;
  std::optional<double> absolute;
  std::string picture;

  void add_to(Options& options);
  /// Returns nothing if no option was given, so that the type's default applies.
  std::optional<Tolerance> tolerance() const;
  /// Before the work: refuses a picture that cannot be written, or would replace one of `files`.
  void check_picture(const std::vector<std::string>& files) const;
  /// Draws the picture if one is asked for, and says if a tolerance was of no use.
  void finish(const ArrayPair& pair, const Output& output) const;
};

Json to_json(const Report& report);

}  // namespace ferry::cli
