#include <algorithm>
#include <utility>

#include "core/symbols.hpp"
#include "sim/checker/checker.hpp"
#include "sim/checks/checks.hpp"

namespace ferry::check {
namespace {

Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

Area::Element element_of(const ferry_sim::Element& element) {
  if (!element.pointer_type) return {};
  std::string type = demangle_type(element.pointer_type->name());
  type.pop_back();
  return {type, element.bytes, element.alignment, element.is_scalar};
}

struct NotedArgument {
  const char* name;
  Address pointer;
  ferry_sim::Element element;
};

thread_local std::vector<NotedArgument> noted_arguments;

/// The shared memory of the calling thread, which goes when the thread does.
class SharedMemory {
 public:
  struct Array {
    std::weak_ptr<Checker> checker;
    void* start;
    bool is_dynamic;
  };

  SharedMemory() = default;
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory() {
    for (const Array& array : arrays) {
      if (const std::shared_ptr<Checker> checker = array.checker.lock())
        checker->release(array.start);
    }
  }

  std::vector<Array> arrays;
};

thread_local SharedMemory shared_memory;

}  // namespace

void* Checker::allocate(Space space, std::size_t bytes) {
  const Entry entry(*this);
  const Area* const area = context_.areas.allocate(space, bytes);
  return area ? area->data() : nullptr;
}

void Checker::release(const void* start) {
  const Entry entry(*this);
  Area* const area = context_.areas.find(address_of(start));
  if (!area || area->freed) return;
  if (area->space == Space::pinned) tell(&Check::host_freed, area->start, area->bytes);
  context_.areas.release(*area);
}

bool Checker::release_in_kernel(const void* start) {
  const Entry entry(*this);
  Area* const area = context_.areas.holding(address_of(start), 0);
  if (!area || area->data() != start || area->space != Space::kernel_heap) return false;
  context_.areas.release(*area);
  return true;
}

bool Checker::has_allocated(const void* address) const {
  return allocations.holds(address_of(address));
}

void Checker::vet_result(const void* result) {
  const Entry entry(*this);
  check_result_pointer(context_, address_of(result));
}

void Checker::adopt(Space space, const void* start, std::size_t bytes) {
  const Entry entry(*this);
  Area& area = context_.areas.adopt(space, address_of(start), bytes);
  area.made = Stack::capture();
  if (!area.is_variable()) return;
  // The host may read a constant, which the compiler has at hand.
  const std::optional<Segment> segment = segment_at(area.start);
  area.is_closed_variable = segment && segment->use == Segment::Use::variables;
  if (const std::optional<Symbol> symbol = context_.sites.symbol_at(area.start))
    area.name = variable_name(std::string(symbol->name));
}

void Checker::note_pitch(const void* start, std::size_t row_bytes, std::size_t pitch) {
  const Entry entry(*this);
  if (Area* const area = context_.areas.find(address_of(start)))
    std::tie(area->row_bytes, area->pitch) = std::pair(row_bytes, pitch);
}

void Checker::refuse_free(const void* pointer, std::string_view function) {
  const Entry entry(*this);
  report_bad_free(context_, address_of(pointer), function);
}

void Checker::add_module(const std::filesystem::path& file, const void* inside) {
  const Entry entry(*this);
  context_.sites.add_module(file, address_of(inside));
}

void Checker::remove_module(const void* inside) {
  const Entry entry(*this);
  if (const std::optional<Segment> segment = segment_at(address_of(inside)))
    context_.areas.release_variables_with_bias(segment->bias);
  context_.sites.remove_module(address_of(inside));
}

void* Checker::place_shared(const char* name, std::size_t bytes,
                            const ferry_sim::Element& element) {
  const Entry entry(*this);
  std::vector<SharedMemory::Array>& arrays = shared_memory.arrays;
  std::erase_if(arrays, [](const SharedMemory::Array& array) { return array.checker.expired(); });
  for (const SharedMemory::Array& array : arrays) {
    if (!name && array.is_dynamic && array.checker.lock().get() == this) return array.start;
  }
  Area* const area = context_.areas.allocate(name ? Space::shared : Space::dynamic_shared, bytes);
  if (!area) throw std::bad_alloc();
  area->name = name ? name : "";
  area->element = element_of(element);
  if (!name) area->made = {};
  arrays.push_back({weak_from_this(), area->data(), !name});
  return area->data();
}

void Checker::note_argument(const char* name, const void* pointer,
                            const ferry_sim::Element& element) {
  noted_arguments.push_back({name, address_of(pointer), element});
}

/// A kernel's parameters are all that tells an allocation's name and type.
void Checker::take_arguments(const Ticket& launch) {
  for (const auto& [name, pointer, element] : std::exchange(noted_arguments, {})) {
    launch->arguments.push_back({name, pointer});
    Area* const area = context_.areas.find(pointer);
    if (!area) continue;
    if (!area->is_variable()) area->name = name;
    if (element.bytes != 0) area->element = element_of(element);
    if (!element.is_const && area->writer.bytes_stored == 0) area->writer = {launch};
  }
}

void Checker::host_allocated(const void* block, std::size_t bytes) {
  if (block) context_.host_blocks.add(block, bytes);
}

bool Checker::host_may_free(const void* block) {
  if (has_allocated(block)) {
    refuse_free(block, "the host's free or delete");
    return false;
  }
  const std::size_t bytes = context_.host_blocks.remove(block);
  if (!baton_.is_mine() && may_watch(address_of(block))) {
    const Entry entry(*this);
    tell(&Check::host_freed, address_of(block), bytes);
  }
  return true;
}

}  // namespace ferry::check
