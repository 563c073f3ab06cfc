#pragma once

#include "check/memory_checker.hpp"

// The stand-in CUDA runtime defines this, and every checked program links that.
extern "C" [[gnu::visibility("default")]] ferry::check::MemoryChecker* ferry_memory_checker();

namespace ferry::opencl {

inline void note_skipped(std::string check, std::string reason) {
  ferry_memory_checker()->add_caveats({.skipped = {{std::move(check), std::move(reason)}}});
}

}  // namespace ferry::opencl
