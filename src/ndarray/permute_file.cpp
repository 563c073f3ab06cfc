#include "ndarray/permute_file.hpp"

#include <charconv>
#include <ferry/permute.hpp>
#include <ferry/wrapped.hpp>
#include <utility>

#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/shape.hpp"
#include "core/text.hpp"
#include "ndarray/ndarray.hpp"

namespace ferry {
namespace {

Axes reversed_axes(std::size_t rank) {
  Axes axes;
  while (rank > 0) axes.push_back(--rank);
  return axes;
}

void require_numeric(NumberType type, std::string_view whose) {
  if (type == NumberType::boolean || format_of(type).parts != 1)
    refuse(fmt::format("{} is {}, and only integers and floats are converted", whose,
                       to_string(type)));
}

Buffer<std::byte> convert_data(const Device& device, const NdArray& array, const Axes& axes,
                               NumberType type, const Convert& how) {
  require_numeric(array.type(), "the input");
  require_numeric(type, "the output");
  const auto elements = [](const auto& bytes, NumberType own) {
    return detail::reinterpret(detail::region(bytes), {.size = format_of(own).bytes}, 1);
  };
  auto out = device.allocate<std::byte>(array.size() * format_of(type).bytes);
  const Wrapped<std::byte> in = device.wrap(array.bytes());
  detail::permute(nullptr, {elements(out, type), type}, {elements(in, array.type()), array.type()},
                  array.shape(), axes, how);
  device.wait();
  return out;
}

}  // namespace

Buffer<std::byte> permute_data(const Device& device, const NpyArray& array, const Axes& axes) {
  Shape shape = array.header.shape;
  Axes order = axes;
  if (array.header.is_fortran_order) {
    // The same bytes are a C array with its axes reversed.
    shape = permuted(shape, reversed_axes(shape.size()));
    order = {};
    for (const std::int64_t axis : axes) order.push_back(shape.size() - 1 - Size(axis));
  }
  const auto elements = [&](const auto& bytes) {
    const detail::ElementType type{.size = array.header.element_bytes};
    return detail::reinterpret(detail::region(bytes), type, 1);
  };
  Buffer<std::byte> out = device.allocate<std::byte>(array.data.size());
  if (out.empty()) return out;
  const Wrapped<const std::byte> in = device.wrap(array.data);
  detail::permute(nullptr, elements(out), elements(in), shape, order);
  device.wait();
  return out;
}

Axes parse_axes(std::string_view text) {
  std::string list = trim(text);
  if ((list.starts_with('(') && list.ends_with(')')) ||
      (list.starts_with('[') && list.ends_with(']'))) {
    list = trim(list.substr(1, list.size() - 2));
  }
  Axes axes;
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    const std::string word = trim(list.substr(start, end - start));
    std::int64_t axis = 0;
    const auto [rest, error] = std::from_chars(word.data(), word.data() + word.size(), axis);
    if (error != std::errc() || rest != word.data() + word.size()) {
      refuse(fmt::format("the axes {:?} hold {:?}, which is no number of an axis", text, word),
             "Write them as in --axes 0,3,1,2.");
    }
    axes.push_back(axis);
    start = end + 1;
  }
  return axes;
}

PermutedFile permute_file(const Device& device, const std::filesystem::path& in,
                          const std::filesystem::path& out, const std::optional<Axes>& axes,
                          const std::optional<FileConversion>& conversion) {
  check_output(out);
  NpyArray array = read_npy(in);
  if (array.is_followed && is_same_file(in, out)) {
    refuse(fmt::format("{} has more bytes after its array, which replacing it would lose",
                       in.string()),
           "Write to another file.");
  }
  const NpyHeader header = array.header;
  const bool is_followed = array.is_followed;
  const Axes order = checked_axes(header.shape, axes.value_or(reversed_axes(header.shape.size())));
  NpyHeader result{header.type, header.element_bytes, permuted(header.shape, order)};
  Buffer<std::byte> data;
  if (conversion) {
    const NdArray numbers = from_npy(std::move(array), in);
    const NumberType type = conversion->type.value_or(numbers.type());
    result = {code_of(type), format_of(type).bytes, result.shape};
    data = convert_data(device, numbers, order, type, conversion->how);
  } else {
    data = permute_data(device, array, order);
  }
  const Mapped<const std::byte> mapped = std::as_const(data).view().map();
  write_npy(out, result, mapped);
  return {header, result, order, is_followed};
}

}  // namespace ferry
