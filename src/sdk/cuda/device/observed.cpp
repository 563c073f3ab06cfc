// What the compiler has a checked kernel call.
#include <bit>

#include "sdk/cuda/device/thread_state.hpp"

namespace {

constinit thread_local unsigned rounds = 0;

/// A function that takes threadIdx or its like by reference reads it as it would any memory.
bool is_an_index(std::uintptr_t address) {
  const auto is_in = [&](const ferry_sim::Index& index) {
    return ferry_sim::Range{reinterpret_cast<std::uintptr_t>(&index), sizeof index}.holds(address);
  };
  return is_in(threadIdx) || is_in(blockIdx) || is_in(blockDim) || is_in(gridDim);
}

}  // namespace

extern "C" {

void ferry_observe_access(const volatile void* pointer, std::size_t bytes, std::uint64_t traits,
                          const ferry_sim::Site* site) {
  ferry_sim::Block& block = *ferry_block;
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (bytes != 0 && !block.own_stack.holds(address) && !is_an_index(address))
    block.threads->observe({std::bit_cast<ferry_sim::AccessTraits>(traits), pointer, bytes}, site);
}

void ferry_observe_fence(unsigned scope) {
  ferry_block->threads->observe_fence(static_cast<ferry_sim::Scope>(scope));
}

void ferry_observe_quotient(int is_by_zero) {
  if (!is_by_zero) return;
  ferry_block->fail(
      ferry_sim::Failure::arithmetic,
      "it divided an integer by zero, which a GPU lets pass with a meaningless result");
}

void ferry_observe_round() {
  if (++rounds % (1 << 14) == 0) ferry_block->threads->observe_running();
}

/// `slot` is thread-local, and remembers the answer.
void* ferry_place_shared(void** slot, const ferry_sim::Variable* variable) {
  if (!*slot) *slot = ferry_block->threads->place_shared(*variable);
  return *slot;
}
}
