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
  std::optional<NumberType> type;  ///< The output's type. The default is the input's.
  Convert how;
};

/// "0,3,1,2", with or without spaces and brackets.
Axes parse_axes(std::string_view text);

/// The array's elements, permuted and in C order.
Buffer<std::byte> permute_data(const Device& device, const NpyArray& array, const Axes& axes);

/// Permutes a .npy file into C order. With no `axes`, it reverses them. `out` may be the same as
/// `in`.
PermutedFile permute_file(const Device& device, const std::filesystem::path& in,
                          const std::filesystem::path& out, const std::optional<Axes>& axes,
                          const std::optional<FileConversion>& conversion = {});

}  // namespace ferry
