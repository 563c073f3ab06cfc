#pragma once

#include <vector>

#include "bindings/array.hpp"
#include "bindings/call.hpp"

namespace ferry::python {

enum class Use { read, update, overwrite };

/// Refuses an array that a device cannot use so. The caller says which argument it is.
void require_usable(const OpenDevice& device, const Array& array, Use use);

/// The arrays of one launch or operation. Those on the device are used in place, in the order of
/// their libraries' streams. The host's go there first, and come back unless the work fails.
class Operands {
 public:
  enum class For { launch, operation };

  Operands(OpenDevice& device, std::size_t most, For purpose) : device_(device), purpose_(purpose) {
    entries_.reserve(most);
  }

  /// The region has elements of `type`, and can be used within run(). The array has passed
  /// require_usable().
  const detail::Region& add(Array array, detail::ElementType type, Use use);

  /// Calls `work(queue)`, with Python's lock released.
  void run(const auto& work) {
    Call::make(device_, [&](const Call& call) {
      const Queue& queue = begin();
      work(queue);
      end(call, queue);
    });
  }

 private:
  struct Entry {
    Array array;
    Use use;
    detail::Region region;
    const Queue* queue;  ///< Null for an array on the host.
  };

  const Queue* queue_of(const Array& array) const;
  const Queue& begin();
  void place_host_arrays(const Queue& queue);
  void place_together(const Queue& queue, std::span<Entry*> overlapping);
  void end(const Call& call, const Queue& queue);

  OpenDevice& device_;
  For purpose_;
  std::vector<Entry> entries_;
  std::vector<const Queue*> other_queues_;
  bool has_to_wait_ = false;
};

}  // namespace ferry::python
