#pragma once

#include <ferry/detail/region.hpp>
#include <ferry/numbers.hpp>
#include <ferry/shape.hpp>
#include <optional>
#include <string>

#include "bindings/bindings.hpp"
#include "bindings/open_device.hpp"
#include "ndarray/ndarray.hpp"

namespace ferry::python {

/// An array's elements, as NumPy's dtype tells them.
struct DataType {
  /// Nothing for a struct, and for a number that Ferry has no name for, such as a float of 8 bits.
  std::optional<NumberType> number{};
  std::size_t bytes = 0;

  static DataType of(NumberType type);
  /// Refuses Python's objects, and the other byte order.
  static DataType of_numpy(nb::handle dtype);

  detail::ElementType on_device() const;
  bool operator==(const DataType&) const = default;
};

/// "float32", "12-byte elements"
std::string to_string(const DataType& type);

/// What ferry.Buffer has.
struct BufferState {
  OpenDevice* device;
  detail::Region region;
  DataType type;
  Shape shape;
};

/// How to learn which CUDA stream a library's work goes on just now. With no `ask`, it is the
/// legacy one.
struct CurrentStream {
  void* (*ask)(const void* library, int ordinal) = nullptr;
  const void* library = nullptr;

  bool operator==(const CurrentStream&) const = default;
};

/// Any library's array, for the length of one call. It has one of three places: a Buffer, a CUDA
/// device, or else the host.
struct Array {
  /// Refuses what is no array. The object has to outlive the result.
  /// Where `Detail::size` is enough, the shape may be flat, which is quicker to learn.
  enum class Detail { shape, size };
  static Array of(nb::handle object, Detail detail = Detail::shape);

  std::size_t size() const { return shape.size() == 1 ? shape[0] : element_count(shape); }
  std::size_t bytes() const { return size() * type.bytes; }
  bool is_on_host() const { return !buffer && cuda_ordinal < 0; }
  /// A device's id, or nothing for the host.
  std::optional<std::string> place() const;

  /// The very bytes of an array on the host. Elements that are no numbers count as their bytes.
  NdArray on_host() const;

  DataType type{};
  Shape shape{};
  std::byte* data = nullptr;
  bool is_contiguous = true;
  bool is_writable = true;

  const BufferState* buffer = nullptr;
  int cuda_ordinal = -1;
  CurrentStream stream{};
  /// If so, its library may use it on any stream once the call has returned.
  bool hides_its_stream = false;
  nb::handle
      simulated{};  ///< The tensor, if it is on the GPU of ferry.torch, whose memory is the host's.
  nb::object capsule{};  ///< Which keeps the memory alive.
};

/// The type's name, for messages: "list".
std::string type_name_of(nb::handle object);

}  // namespace ferry::python
