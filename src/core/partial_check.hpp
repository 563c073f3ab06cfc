#pragma once

#include "core/text.hpp"

// The environment variables that restrict a check to part of a program. They are in core/ because
// the compiler reads them too.
namespace ferry {

constexpr const char* only_kernels_variable = "FERRY_ONLY_KERNELS";
constexpr const char* only_launches_variable = "FERRY_ONLY_LAUNCHES";
constexpr const char* only_blocks_variable = "FERRY_ONLY_BLOCKS";

inline bool is_check_partial() {
  return !(environment(only_kernels_variable) + environment(only_launches_variable) +
           environment(only_blocks_variable))
              .empty();
}

}  // namespace ferry
