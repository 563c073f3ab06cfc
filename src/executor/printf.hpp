#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::executor {

struct Printed {
  std::string text;
  int argument_count = 0;  ///< The number of arguments consumed. A kernel's printf returns this.
  std::vector<std::string_view> strings;  ///< The bytes that were read for each %s.
};

/// Formats the arguments of a kernel's printf, which lie one after another, each aligned to its
/// size. So a conversion of the wrong size misreads them just as it does on a GPU.
Printed format_packed(const char* format, const std::byte* arguments);

}  // namespace ferry::executor
