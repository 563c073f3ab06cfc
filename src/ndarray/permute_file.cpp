#include "ndarray/permute_file.hpp"

#include <charconv>
#include <ferry/permute.hpp>
#include <ferry/wrapped.hpp>

#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/shape.hpp"
#include "core/text.hpp"

namespace ferry {
namespace {

Axes reversed_axes(std::size_t rank) {
  Axes axes;
  while (rank > 0) axes.push_back(--rank);
  return axes;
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
                          const std::filesystem::path& out, const std::optional<Axes>& axes) {
  check_output(out);
  const NpyArray array = read_npy(in);
  if (array.is_followed && is_same_file(in, out)) {
    refuse(fmt::format("{} has more bytes after its array, which replacing it would lose",
                       in.string()),
           "Write to another file.");
  }
  const NpyHeader& header = array.header;
  const Axes order = checked_axes(header.shape, axes.value_or(reversed_axes(header.shape.size())));
  const NpyHeader result{header.type, header.element_bytes, permuted(header.shape, order)};
  const Buffer<std::byte> data = permute_data(device, array, order);
  const Mapped<const std::byte> mapped = data.view().map();
  write_npy(out, result, mapped);
  return {header, result, order, array.is_followed};
}

}  // namespace ferry
