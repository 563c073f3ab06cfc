#pragma once

#include <cstddef>
#include <ferry/shape.hpp>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "core/host.hpp"

// NumPy's .npy format, versions 1 to 3.
namespace ferry {

struct NpyHeader {
  std::string type;  ///< As NumPy writes it: "<f4", "|b1", ">c16".
  std::size_t element_bytes = 0;
  Shape shape{};
  bool is_fortran_order = false;  ///< If so, the first axis is innermost.
};

struct NpyArray {
  NpyHeader header;
  HostBlock block;
  std::span<const std::byte> data;
  bool is_followed = false;  ///< Whether more bytes follow, as when a file holds several arrays.
};

/// `text` is the Python dictionary that follows the version and the length.
NpyHeader parse_npy_header(std::string_view text);
/// All that precedes the data, byte for byte as NumPy writes it.
std::string format_npy_header(const NpyHeader& header);

bool is_npy(const std::filesystem::path& path);
NpyArray read_npy(const std::filesystem::path& path);
/// The file appears whole or not at all.
void write_npy(const std::filesystem::path& path, const NpyHeader& header,
               std::span<const std::byte> data);

}  // namespace ferry
