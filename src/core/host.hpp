#pragma once

#include <unistd.h>

#include <cstddef>

namespace ferry {

inline std::size_t host_memory_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

}  // namespace ferry
