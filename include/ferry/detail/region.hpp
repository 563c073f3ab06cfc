#pragma once

#include <cstddef>
#include <ferry/element.hpp>
#include <ferry/rect.hpp>
#include <memory>
#include <utility>

namespace ferry {
class Device;
class Queue;
}  // namespace ferry

// The untyped layer under Buffer and View. A null queue stands for the device's default one.
namespace ferry::detail {

/// A run of elements in one device allocation.
struct Region {
  std::shared_ptr<Allocation> allocation;  // Null once moved from.
  std::size_t byte_offset = 0;
  std::size_t count = 0;
  ElementType type;

  std::size_t size() const { return allocation ? count : 0; }
  std::size_t bytes() const { return size() * type.size; }
};

enum class Completion { on_return, queued };
enum class MapFor { reading, updating, overwriting };

FERRY_API Region allocate(const Device& device, std::size_t count, ElementType type);
FERRY_API Device device_of(const Region& region);
FERRY_API Region slice(const Region& region, std::size_t offset, std::size_t count);
FERRY_API Region reinterpret(const Region& region, ElementType type, std::size_t alignment);

FERRY_API void upload(const Queue* queue, const Region& to, const void* from, std::size_t count,
                      const MaybeRect& rect, Completion completion);
FERRY_API void download(const Queue* queue, void* to, std::size_t count, const Region& from,
                        const MaybeRect& rect, Completion completion);
FERRY_API void copy(const Queue* queue, const Region& to, const Region& from,
                    const MaybeRect& rect);
FERRY_API void fill(const Queue* queue, const Region& to, const void* element);

class WrapState;

struct Wrap {
  Region region;
  std::shared_ptr<const WrapState> state;
  bool copied;
};

FERRY_API Wrap wrap(const Device& device, const void* host, std::size_t count, ElementType type,
                    bool writable);
FERRY_API void push(const Queue* queue, const std::shared_ptr<const WrapState>& state);
FERRY_API void pull(const Queue* queue, const std::shared_ptr<const WrapState>& state);

}  // namespace ferry::detail

namespace ferry {

/// A Buffer or a View.
template <class Range>
concept DeviceRange = std::is_base_of_v<detail::DeviceRangeBase, std::remove_cvref_t<Range>>;

/// The element type of a Buffer or View, const where it may not be written.
template <DeviceRange Range>
using DeviceElement = typename decltype(std::declval<Range&>().view())::element_type;

}  // namespace ferry
