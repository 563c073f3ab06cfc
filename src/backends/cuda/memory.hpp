#pragma once

#include "backends/cuda/context.hpp"

namespace ferry::backend::cuda {

std::unique_ptr<Memory> allocate(const Context& context, std::size_t bytes);
std::unique_ptr<Memory> allocate_pinned(const Context& context, std::size_t bytes);
bool is_pinned(const Context& context, const void* host);
Borrowed borrow_memory(const Context& context, void* pointer);

inline Address address(Span span) {
  return span.memory ? reinterpret_cast<Address>(span.memory->native()) + span.offset : 0;
}

}  // namespace ferry::backend::cuda
