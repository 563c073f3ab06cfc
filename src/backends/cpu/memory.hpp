#pragma once

#include "backend/backend.hpp"
#include "sim/executor.hpp"

namespace ferry::backend::cpu {

/// Where a device's buffers lie. As it stands, among the host's own.
class Space : public sim::Machine {
 public:
  virtual std::unique_ptr<Memory> allocate_memory(std::size_t bytes);
  virtual void copy(void* to, const void* from, std::size_t bytes);
  virtual bool is_the_hosts() const { return true; }
};

/// One that the host cannot touch, except as_worker().
std::unique_ptr<Space> separate_space();

inline std::byte* address(Span span) {
  return span.memory ? static_cast<std::byte*>(span.memory->native()) + span.offset : nullptr;
}

}  // namespace ferry::backend::cpu
