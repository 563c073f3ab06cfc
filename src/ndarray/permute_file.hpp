#pragma once

#include <ferry/convert.hpp>
#include <optional>

#include "ndarray/npy.hpp"

namespace ferry {

struct PermutedFile {
  NpyHeader in;
  NpyHeader out;
  Axes axes;
  bool left_bytes_unread;
};

struct FileConversion {
  std::optional<NumberType> type;  ///< Of the output. The default is the input's.
  Convert how;
};

/// "0,3,1,2", with or without spaces and brackets.
Axes parse_axes(std::string_view text);

/// The array's elements, permuted and in C order.
Buffer<std::byte> permute_data(const Device& device, const NpyArray& array, const Axes& axes);

/// No axes means reversed ones. `out` may be `in`. The result is in C order.
PermutedFile permute_file(const Device& device, const std::filesystem::path& in,
                          const std::filesystem::path& out, const std::optional<Axes>& axes,
                          const std::optional<FileConversion>& conversion = {});

}  // namespace ferry
