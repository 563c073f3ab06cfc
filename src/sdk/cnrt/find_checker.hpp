#pragma once

#include "check/memory_checker.hpp"

// The stand-in CUDA runtime defines this, and every checked program links that.
extern "C" [[gnu::weak, gnu::visibility("default")]] ferry::check::MemoryChecker*
ferry_memory_checker();

namespace ferry::cnrt {

/// Null unless the program is a checked build.
inline check::MemoryChecker* checker() {
  return ferry_memory_checker ? ferry_memory_checker() : nullptr;
}

}  // namespace ferry::cnrt
