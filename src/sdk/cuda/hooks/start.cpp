// To link any of the hooks is to start the checker.
#include "sdk/cuda/hooks/note.hpp"

// In the CUDA runtime.
extern "C" [[gnu::visibility("default")]] ferry::check::Monitor* ferry_start_checking();

namespace ferry::hooks {

check::Monitor* monitor = nullptr;

namespace {

/// Before any module registers its variables.
[[gnu::constructor(101)]] void start() { monitor = ferry_start_checking(); }

}  // namespace
}  // namespace ferry::hooks
