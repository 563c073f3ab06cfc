#include "sdk/cuda/device/thread_state.hpp"

#include <array>

// Shared memory is thread-local too, and a GPU tolerates a small overrun of it. To keep such an
// overrun harmless, this state goes in the initialised section, which lies before shared memory,
// and a margin goes after it.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
[[gnu::section(".tdata")]] constinit thread_local ferry_sim::Index threadIdx{}, blockIdx{},
    blockDim{}, gridDim{};
[[gnu::section(".tdata")]] constinit thread_local ferry_sim::Block* ferry_block{};
constinit thread_local std::array<char, 16384> ferry_shared_margin{};
}
// NOLINTEND(readability-identifier-naming)
