#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "compare/diff/numbers.hpp"
#include "ndarray/npy.hpp"

namespace ferry {

/// Numbers in row-major order and the host's byte order. Copies share their bytes.
class NdArray {
 public:
  /// Allocates an array with unspecified contents.
  NdArray(NumberType type, const Shape& shape);
  /// Shares a block that is large enough.
  NdArray(NumberType type, const Shape& shape, std::shared_ptr<std::byte> block);

  NumberType type() const { return type_; }
  const Shape& shape() const { return shape_; }
  std::size_t size() const { return element_count(shape_); }
  std::span<std::byte> bytes() const { return {block_.get(), byte_count_}; }
  comparison::Numbers numbers() const { return {type_, bytes()}; }

  /// Refuses a shape with another number of elements.
  NdArray reshaped(const Shape& shape) const;
  /// Returns the same bytes as a flat array of `type`. They must be a whole number of its elements.
  NdArray reinterpreted(NumberType type) const;
  /// PyTorch's bfloat16 can reach NumPy only as 16-bit integers. If `type` is bfloat16 and this
  /// array holds those, returns their bits as that type. Returns any other array as it is.
  NdArray with_bits_as(NumberType type) const;
  /// Converts to `type`, or returns nothing if an element does not fit. A float may be rounded, but
  /// not to zero or infinity.
  std::optional<NdArray> converted(NumberType type) const;

 private:
  NumberType type_;
  Shape shape_;
  std::size_t byte_count_;
  std::shared_ptr<std::byte> block_;
};

/// Stores `value` if it fits, by the rule of NdArray::converted.
bool store_if_fits(NumberType type, comparison::Value value, std::byte* to);

/// "1024", "64x48" or "64,48".
Shape parse_shape(std::string_view text);
/// Refuses a name that is no type's.
NumberType parse_type(std::string_view name);

/// Parses a .npy type code such as "<f4", ignoring its byte order. Returns nothing unless it is a
/// NumberType.
std::optional<NumberType> type_of_code(std::string_view code);

/// Returns the .npy type code, in the host's byte order.
std::string code_of(NumberType type);
/// `path` is for messages.
NdArray from_npy(NpyArray file, const std::filesystem::path& path);

/// Refuses a path such as a .csv file's, whose contents would otherwise pass for raw bytes.
void refuse_other_formats(const std::filesystem::path& path);
/// Reads a .npy file. Given `raw_type`, it reads a file that has neither that format nor that
/// extension as bare elements of the type.
NdArray read_array(const std::filesystem::path& path, std::optional<NumberType> raw_type = {});
/// Writes a .npy file if the name ends in .npy, and bare elements otherwise.
void write_array(const std::filesystem::path& path, const NdArray& array);

}  // namespace ferry
