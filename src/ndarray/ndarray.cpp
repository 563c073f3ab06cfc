#include "ndarray/ndarray.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <ferry/buffer.hpp>

#include "core/arithmetic.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "core/thread_pool.hpp"
#include "ndarray/permute_file.hpp"

namespace ferry {
namespace {

// In the order of NumberType. NumPy has no bfloat16, and ml_dtypes saves it as two opaque bytes.
constexpr std::array<std::string_view, 15> npy_codes{"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4",
                                                     "u8", "f2", "V2", "f4", "f8", "c8", "c16"};

std::size_t bytes_of(NumberType type, const Shape& shape) {
  return checked_product(element_count(shape), format_of(type).bytes, "the array's size");
}

std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char c) { return std::tolower(c); });
  return extension;
}

bool has_npy_name(const std::filesystem::path& path) { return extension_of(path) == ".npy"; }

}  // namespace

NdArray::NdArray(NumberType type, const Shape& shape)
    : NdArray(type, shape, make_host_block(std::max<std::size_t>(bytes_of(type, shape), 1))) {}

NdArray::NdArray(NumberType type, const Shape& shape, std::shared_ptr<std::byte> block)
    : type_(type), shape_(shape), byte_count_(bytes_of(type, shape)), block_(std::move(block)) {}

NdArray NdArray::reshaped(const Shape& shape) const {
  if (element_count(shape) != size()) {
    refuse(fmt::format("the shape {} has {}, and the array has {}", to_string(shape),
                       counted(element_count(shape), "element"), format_count(size())));
  }
  NdArray other = *this;
  other.shape_ = shape;
  return other;
}

NdArray NdArray::reinterpreted(NumberType type) const {
  NdArray other = *this;
  other.type_ = type;
  other.shape_ = {byte_count_ / format_of(type).bytes};
  return other;
}

NdArray NdArray::with_bits_as(NumberType type) const {
  const bool holds_bits = type_ == NumberType::uint16 || type_ == NumberType::int16;
  return type == NumberType::bfloat16 && holds_bits ? reinterpreted(type).reshaped(shape_) : *this;
}

std::optional<NdArray> NdArray::converted(NumberType type) const {
  if (type == type_) return *this;
  const NdArray result(type, shape_);
  const comparison::Numbers from = numbers();
  const std::size_t step = format_of(type).bytes;
  std::atomic<bool> fits = true;
  parallel_pieces(size(), 64 * kib, [&](std::size_t first, std::size_t last) {
    for (; first < last && fits; ++first) {
      if (!store_if_fits(type, from[first], &result.bytes()[first * step])) fits = false;
    }
  });
  return fits ? std::optional(result) : std::nullopt;
}

bool store_if_fits(NumberType type, comparison::Value value, std::byte* to) {
  const NumberFormat& format = format_of(type);
  if (format.parts == 1 && value.imag() != 0) return false;
  if (format.is_integer()) {
    const long double end =
        type == NumberType::boolean
            ? 2
            : std::ldexp(1.0L, static_cast<int>(8 * format.bytes) - format.is_signed);
    const bool in_range = value.real() >= (format.is_signed ? -end : 0) && value.real() < end;
    if (!in_range) return false;
  }
  comparison::store(type, value, to);
  const comparison::Value stored = comparison::Numbers(type, {to, format.bytes})[0];
  if (format.is_integer()) return stored == value;
  return (stored == 0.0L) == (value == 0.0L) &&
         comparison::is_finite(stored) == comparison::is_finite(value);
}

Shape parse_shape(std::string_view text) {
  Shape shape;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find_first_of("x,", start), text.size());
    const std::string word = trim(text.substr(start, end - start));
    std::size_t extent = 0;
    const auto [rest, error] = std::from_chars(word.data(), word.data() + word.size(), extent);
    // Refuse "1,000", which is a number with a separator and not a shape.
    const bool is_grouped = word.size() > 1 && word.starts_with('0');
    if (error != std::errc() || rest != word.data() + word.size() || is_grouped)
      refuse(fmt::format("{:?} is no shape", text), "Write one as 1024, or as 64x48.");
    shape.push_back(extent);
    start = end + 1;
  }
  element_count(shape);  // Refuses one that overflows.
  return shape;
}

NumberType parse_type(std::string_view name) {
  if (const std::optional<NumberType> type = type_named(name)) return *type;
  std::vector<std::string> names;
  while (names.size() < npy_codes.size())
    names.push_back(to_string(static_cast<NumberType>(names.size())));
  refuse(fmt::format("{:?} is no type of number", name), fmt::format("There are {}.", join(names)));
}

std::optional<NumberType> type_of_code(std::string_view code) {
  const auto* const found = std::ranges::find(npy_codes, code.substr(1));
  if (found == npy_codes.end()) return {};
  return static_cast<NumberType>(found - npy_codes.begin());
}

std::string code_of(NumberType type) {
  return fmt::format("{}{}", format_of(type).bytes == 1 ? '|' : '<',
                     npy_codes.at(static_cast<std::size_t>(type)));
}

NdArray from_npy(NpyArray file, const std::filesystem::path& path) {
  const NpyHeader& header = file.header;
  const std::optional<NumberType> known = type_of_code(header.type);
  if (!known) {
    fail(Error::Kind::unsupported,
         fmt::format("{} holds elements of {}, and Ferry computes with none such", path.string(),
                     header.type),
         "Convert it with astype() to integers, floats of up to 64 bits, or complex numbers.");
  }
  const auto type = *known;
  if (header.is_fortran_order && header.shape.size() > 1) {
    Axes axes;
    while (axes.size() < header.shape.size()) axes.push_back(axes.size());
    permute_data(Device::open("cpu"), file, axes)
        .download(std::span(file.block.get(), file.data.size()));
  }
  NdArray array(type, header.shape, std::move(file.block));
  if (header.type.starts_with('>'))
    comparison::swap_bytes(type, array.bytes().data(), array.size(), array.bytes().data());
  return array;
}

void refuse_other_formats(const std::filesystem::path& path) {
  constexpr std::array others{".txt", ".csv", ".tsv", ".json", ".npz", ".pt",  ".pth",
                              ".pkl", ".h5",  ".mat", ".gz",   ".zip", ".png", ".safetensors"};
  if (const std::string extension = extension_of(path);
      std::ranges::count(others, extension) != 0) {
    refuse(fmt::format("{}: Ferry has no {} format, only .npy and raw bytes", path.string(),
                       extension),
           "Use numpy.save, or for raw bytes a name such as data.bin.");
  }
}

NdArray read_array(const std::filesystem::path& path, std::optional<NumberType> raw_type) {
  std::error_code ignored;
  const bool may_be_raw = raw_type && !has_npy_name(path) && is_regular_file(path, ignored);
  if (!may_be_raw || is_npy(path)) return from_npy(read_npy(path), path);
  refuse_other_formats(path);
  InputFile file(path);
  const std::size_t bytes = file.bytes_left().value_or(0);
  const std::size_t step = format_of(*raw_type).bytes;
  NdArray array(*raw_type, {bytes / step});
  if (bytes % step != 0 || file.read(array.bytes().data(), bytes) != bytes) {
    refuse(fmt::format("{} is no .npy file, and its {} are no whole number of {} elements",
                       path.string(), counted(bytes, "byte"), to_string(*raw_type)));
  }
  return array;
}

void write_array(const std::filesystem::path& path, const NdArray& array) {
  const std::span<const std::byte> bytes = array.bytes();
  if (!has_npy_name(path))
    return write_file(path, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  write_npy(path, {code_of(array.type()), format_of(array.type()).bytes, array.shape()}, bytes);
}

}  // namespace ferry
