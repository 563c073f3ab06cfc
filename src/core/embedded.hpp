#pragma once

#include <string_view>

namespace ferry {

/// A file that the build put into the library: see cmake/Embed.cmake.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

}  // namespace ferry
