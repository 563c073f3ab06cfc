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
  /// With unspecified contents.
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
  /// The same bytes, flat. They must be a whole number of elements.
  NdArray reinterpreted(NumberType type) const;
  /// PyTorch's bfloat16 can reach NumPy only as 16-bit integers. If `type` is bfloat16 and this
  /// array holds those, returns their bits as that type. Returns any other array as it is.
  NdArray with_bits_as(NumberType type) const;
  /// Nothing if an element does not fit. A float may be rounded, but not to zero or infinity.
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

/// Of a .npy file's type, such as "<f4", whatever its byte order. Nothing if it is no number's.
std::optional<NumberType> type_of_code(std::string_view code);

/// The opposite, in the host's byte order.
std::string code_of(NumberType type);
/// `path` is for messages.
NdArray from_npy(NpyArray file, const std::filesystem::path& path);

/// Such as a .csv file, which would pass for raw bytes.
void refuse_other_formats(const std::filesystem::path& path);
/// A .npy file. With `raw_type`, a file that is none and has another extension is read as bare
/// elements of that type.
NdArray read_array(const std::filesystem::path& path, std::optional<NumberType> raw_type = {});
/// As .npy if the name ends so, and otherwise as bare elements.
void write_array(const std::filesystem::path& path, const NdArray& array);

}  // namespace ferry
