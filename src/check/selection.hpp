#pragma once

#include <string>
#include <vector>

#include "executor/observer.hpp"

namespace ferry::check {

/// The part of a program that is checked. By default, that is all of it.
struct Selection {
  /// An empty string selects everything of its kind. Throws if a range is malformed.
  static Selection parse(const std::string& kernels, const std::string& launches,
                         const std::string& blocks);

  bool has_kernel(const std::string& name) const;
  /// Returns the blocks to check in one launch. `ordinal` counts that kernel's launches from 1.
  executor::BlockRange blocks_of(const std::string& kernel, std::uint64_t ordinal) const;

  std::vector<std::string> kernels{};  ///< Names, or shell wildcard patterns.
  executor::BlockRange launches{};
  executor::BlockRange blocks{};
};

}  // namespace ferry::check
