#include "sdk/cuda/device/thread_state.hpp"

#include <array>

// Shared memory is thread-local too, and a GPU forgives a small overrun of it. So the state lies
// among the initialised variables, which come first, and a margin comes last.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
[[gnu::section(".tdata")]] constinit thread_local ferry_sim::Index threadIdx{}, blockIdx{},
    blockDim{}, gridDim{};
[[gnu::section(".tdata")]] constinit thread_local ferry_sim::Block* ferry_block{};
constinit thread_local std::array<char, 16384> ferry_shared_margin{};
}
// NOLINTEND(readability-identifier-naming)
