// In a checked build, each operating-system thread keeps each __shared__ variable in a separate
// allocation, far from all others.
#include "check/engine.hpp"

namespace ferry::check {
namespace {

class SharedMemory {
 public:
  struct Array {
    std::weak_ptr<Engine*> engine;
    AllocationRecord* allocation;
  };

  SharedMemory() = default;
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory() {
    for (const Array& array : arrays) {
      const std::shared_ptr<Engine*> engine = array.engine.lock();
      if (!engine) continue;
      const Engine::Guard guard(**engine);
      (*engine)->context().allocations.release(*array.allocation);
    }
  }

  std::vector<Array> arrays;
};

thread_local SharedMemory shared_memory;

}  // namespace

void* Engine::place_shared(const ferry_sim::Variable& variable) {
  const bool is_dynamic = variable.space == ferry_sim::Variable::Space::dynamic_shared;
  std::vector<SharedMemory::Array>& arrays = shared_memory.arrays;
  std::erase_if(arrays, [](const SharedMemory::Array& array) { return array.engine.expired(); });
  // All extern __shared__ arrays are names for the same bytes.
  for (const auto& [engine, allocation] : arrays) {
    if (is_dynamic && engine.lock() == self_ && allocation->space == Space::dynamic_shared)
      return allocation->data();
  }
  AllocationRecord* const allocation =
      is_dynamic ? context_.allocations.allocate(Space::dynamic_shared, ferry_sim::max_shared_bytes)
                 : context_.allocations.allocate(Space::shared, variable.bytes);
  if (!allocation) throw std::bad_alloc();
  allocation->made = {};
  if (!is_dynamic) describe_variable(*allocation, variable);
  arrays.push_back({self_, allocation});
  return allocation->data();
}

}  // namespace ferry::check
