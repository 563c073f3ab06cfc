#pragma once

#include "sim/checker/memory_checker.hpp"

// In the stand-in CUDA runtime, which every checked program links.
extern "C" [[gnu::visibility("default")]] ferry::check::MemoryChecker* ferry_memory_checker();

namespace ferry::opencl {

/// The name of the file in memory that `ferry check` makes the program's standard error.
constexpr const char* log_name = "ferry-oclgrind";

inline void note_skipped(std::string check, std::string reason) {
  ferry_memory_checker()->add_caveats({.skipped = {{std::move(check), std::move(reason)}}});
}

}  // namespace ferry::opencl
