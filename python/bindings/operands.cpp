#include "bindings/operands.hpp"

#include <algorithm>

#include "bindings/dlpack.hpp"
#include "runtime/allocation.hpp"

namespace ferry::python {
namespace {

using detail::Region;

/// What a device's own memory is sure to be aligned to.
constexpr std::uintptr_t least_alignment = 16;

std::uintptr_t address_of(const Array& array) {
  return reinterpret_cast<std::uintptr_t>(array.data);
}

/// Its library has told where it lies, so the driver is not asked again.
void lend(const Device& device, const Array& array, Region& region) {
  const std::uintptr_t base = address_of(array) / least_alignment * least_alignment;
  region.byte_offset = address_of(array) - base;
  region.allocation = std::make_shared<detail::Allocation>(
      detail::Access::state(device), std::make_unique<backend::ForeignMemory>(base),
      region.byte_offset + array.bytes());
  region.allocation->wrapped_at = base;
  region.allocation->is_known_outside = true;
}

Region bytes_of(const Region& region) {
  return {region.allocation, region.byte_offset, region.bytes(),
          detail::element_type_of<std::uint8_t>()};
}

}  // namespace

void require_usable(const OpenDevice& device, const Array& array, Use use) {
  const bool is_elsewhere = array.buffer
                                ? array.buffer->device != &device
                                : !array.is_on_host() && array.cuda_ordinal != device.cuda_ordinal;
  if (is_elsewhere)
    refuse(fmt::format("it is on {}, and the work is on {}", array.place().value_or(""),
                       device.device.id()),
           "Bring it to the host first: data never changes device by itself.");
  if (!array.is_contiguous)
    refuse(
        "it is a view that is not contiguous",
        "Pass a copy from np.ascontiguousarray() or .contiguous(). A kernel gets only an address, "
        "and knows no strides.");
  if (use != Use::read && !array.is_writable)
    refuse("it is read-only, and may be written",
           "Pass an array that can be written. If a kernel only reads it, make the parameter a "
           "pointer to const.");
}

const Region& Operands::add(Array array, detail::ElementType type, Use use) {
  Region region = array.buffer ? array.buffer->region : Region{};
  region.count = array.bytes() / type.size;
  region.type = type;
  if (array.cuda_ordinal >= 0 && purpose_ == For::launch) {
    region.allocation = device_.address_space;
    region.byte_offset = address_of(array);
  } else if (array.cuda_ordinal >= 0) {
    lend(device_.device, array, region);
  }
  if (array.simulated && use != Use::read) dlpack::on_simulated_write(array.simulated);
  has_to_wait_ |= array.is_on_host() || array.hides_its_stream;
  const Queue* const queue = queue_of(array);
  entries_.push_back({std::move(array), use, std::move(region), queue});
  return entries_.back().region;
}

const Queue* Operands::queue_of(const Array& array) const {
  if (array.is_on_host()) return nullptr;
  if (array.buffer) return &device_.default_queue;
  // A library is asked only once.
  for (const Entry& earlier : entries_) {
    if (earlier.array.cuda_ordinal >= 0 && earlier.array.stream == array.stream)
      return earlier.queue;
  }
  const auto [ask, library] = array.stream;
  return &device_.queue_on(ask ? ask(library, array.cuda_ordinal) : nullptr);
}

/// The work goes on the first array's stream, after what the others' streams have so far.
const Queue& Operands::begin() {
  const Queue* chosen = nullptr;
  for (const Entry& entry : entries_) {
    const Queue* const queue = entry.queue;
    if (!chosen) chosen = queue;
    if (!queue || queue == chosen || std::ranges::count(other_queues_, queue) != 0) continue;
    other_queues_.push_back(queue);
    chosen->wait_for(queue->record());
  }
  const Queue& queue = chosen ? *chosen : device_.default_queue;
  if (has_to_wait_) place_host_arrays(queue);
  return queue;
}

/// Arrays that share bytes on the host do so on the device too, unless all are only read.
void Operands::place_host_arrays(const Queue& queue) {
  std::vector<Entry*> hosts;
  for (Entry& entry : entries_) {
    if (entry.array.is_on_host()) hosts.push_back(&entry);
  }
  std::ranges::sort(hosts, {}, [](const Entry* entry) { return entry->array.data; });
  for (auto first = hosts.begin(); first != hosts.end();) {
    auto last = first;
    const std::byte* end = (*first)->array.data;
    do {
      end = std::max<const std::byte*>(end, (*last)->array.data + (*last)->array.bytes());
    } while (++last != hosts.end() && (*last)->array.data < end);
    if (std::all_of(first, last, [](const Entry* entry) { return entry->use == Use::read; })) {
      for (; first != last; ++first) place_together(queue, {first, 1});
    } else {
      place_together(queue, {std::exchange(first, last), last});
    }
  }
}

void Operands::place_together(const Queue& queue, std::span<Entry*> overlapping) {
  const Array& first = overlapping.front()->array;
  // A kernel may count on the alignment that a GPU's copy of the array would have.
  if (device_.device.info().backend == "cpu" && address_of(first) % least_alignment == 0) {
    for (Entry* const entry : overlapping) lend(device_.device, entry->array, entry->region);
    return;
  }
  std::size_t bytes = 0;
  for (Entry* const entry : overlapping) {
    entry->region.byte_offset = address_of(entry->array) - address_of(first);
    bytes = std::max(bytes, entry->region.byte_offset + entry->array.bytes());
  }
  const Region all =
      detail::allocate(device_.device, bytes, detail::element_type_of<std::uint8_t>());
  for (Entry* const entry : overlapping) entry->region.allocation = all.allocation;
  if (overlapping.size() > 1 || overlapping.front()->use != Use::overwrite)
    detail::upload(&queue, all, first.data, bytes, {}, detail::Completion::on_return);
}

void Operands::end(const Call& call, const Queue& queue) {
  for (const Queue* const other : other_queues_) other->wait_for(queue.record());
  if (!has_to_wait_ && !device_.runs_on_host) return;
  call.wait(queue);
  for (const auto& [array, use, region, own_queue] : entries_) {
    if (use != Use::read && array.is_on_host() && region.allocation->wrapped_at == 0)
      detail::download(&queue, array.data, array.bytes(), bytes_of(region), {},
                       detail::Completion::on_return);
  }
}

}  // namespace ferry::python
