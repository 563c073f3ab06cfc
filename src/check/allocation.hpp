#pragma once

#include <map>
#include <string>
#include <vector>

#include "check/shadow.hpp"
#include "core/bitmap.hpp"
#include "core/poison.hpp"

namespace ferry::check {

enum class Space {
  device,
  kernel_heap,
  managed,
  pinned,
  registered,
  variable,
  managed_variable,
  variable_shadow,  ///< What host code has in place of a __device__ variable.
  literal,          ///< A constant of the device's code, such as a string.
  shared,
  dynamic_shared,
};

/// An allocation or a variable, and what the checks remember of it.
struct AllocationRecord {
  struct Element {
    std::string type{};
    std::size_t bytes = 0;  ///< 0 until a typed pointer has revealed the element type.
    std::size_t alignment = 0;
    bool is_scalar = false;
  };

  /// The latest launch that wrote to the allocation, or that was given a non-const pointer to it.
  struct Writer {
    OperationPtr launch{};
    Site site = nowhere;
    std::uint64_t bytes_stored = 0;
    bool has_conflict = false;
  };

  bool is_shared() const { return space == Space::shared || space == Space::dynamic_shared; }
  bool is_variable() const {
    return space == Space::variable || space == Space::managed_variable ||
           space == Space::variable_shadow || space == Space::literal;
  }
  bool is_host_memory() const { return space == Space::pinned || space == Space::registered; }
  bool is_open_to_host() const {
    return is_host_memory() || space == Space::managed || space == Space::managed_variable;
  }
  bool has_random_states() const { return element.type.starts_with("curandState"); }
  /// Returns whether the memory has been given back. A stream-ordered free only marks it as freed,
  /// and the release comes later.
  bool is_released() const { return freed && shadow.empty(); }
  bool holds(Address address, std::size_t count) const {
    return address - start <= bytes && count <= bytes - (address - start);
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  std::byte* data() const { return reinterpret_cast<std::byte*>(start); }

  Space space;
  Address start;
  std::size_t bytes;
  Stack made{};
  std::optional<Stack> freed{};

  std::string name{};
  std::string_view title = "the allocation";  ///< What messages call it if it has no name.
  bool is_stream_ordered = false;             ///< From cudaMallocAsync.
  bool is_in_constant_memory = false;
  bool is_const = false;  ///< Set for a const variable, which the host may read too.
  Element element{};
  /// For a pitched allocation, the bytes of each row that are not padding.
  std::size_t row_bytes = 0;
  std::size_t pitch = 0;

  std::uint64_t block = 0;  ///< For shared memory, the serial number of the block that now owns it.
  Bitmap written{};         ///< One bit for each byte, set once that byte has been written.
  /// The race check's state for each page, which is created when the page is first accessed.
  std::vector<std::unique_ptr<ShadowPage>> shadow{};
  /// The marks of unwritten bytes, by page number. A page has an entry only once an unset value of
  /// known origin has been stored in it.
  std::map<std::size_t, std::vector<ferry_sim::Mark>> marks{};
  Writer writer{};
  /// The site of the latest copy that uploaded memory which the host had never set.
  Site unset_upload = nowhere;
  /// If this is not empty, kernels may use only these ranges, such as the arrays of a Mirror. They
  /// are sorted by address.
  std::vector<ferry_sim::Range> parts{};
};

}  // namespace ferry::check
