#include "ndarray/npy.hpp"

#include <cstring>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"

namespace ferry {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = mib;

void announce_if_long(std::string_view doing, std::size_t bytes) {
  if (bytes >= gib) show_progress(fmt::format("{} an array of {}", doing, format_bytes(bytes)));
}

std::string read_text(InputFile& file, std::size_t bytes) {
  std::string text(bytes, '\0');
  text.resize(file.read(text.data(), bytes));
  return text;
}

[[noreturn]] void refuse_as_other(std::string_view start) {
  if (start.empty()) refuse("it is empty");
  if (magic.starts_with(start)) refuse("it is truncated within its header");
  if (start.starts_with("PK")) {
    refuse("it is a zip archive, such as .npz, and no .npy file",
           "Unzip it: each member of an .npz is one.");
  }
  if (start.starts_with("\x1f\x8b"))
    refuse("it is compressed with gzip", "Run gunzip on it first.");
  if (start.starts_with('\x80'))
    refuse("it is a Python pickle, and no .npy file", "Write it with numpy.save.");
  refuse("it is no .npy file: it does not begin with \\x93NUMPY");
}

NpyHeader read_header(InputFile& file) {
  if (const std::string start = read_text(file, magic.size()); start != magic)
    refuse_as_other(start);
  const auto read_all = [&](std::size_t bytes) {
    std::string text = read_text(file, bytes);
    if (text.size() != bytes) refuse("it is truncated within its header");
    return text;
  };
  const std::string version = read_all(2);
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    fail(Error::Kind::unsupported,
         fmt::format("its format version is {}.{}, and Ferry reads 1.0, 2.0 and 3.0",
                     static_cast<std::uint8_t>(version[0]), static_cast<std::uint8_t>(version[1])));
  }
  std::uint32_t length = 0;  // Little-endian, as all of Ferry's hosts are.
  const std::string field = read_all(version[0] == 1 ? 2 : 4);
  std::memcpy(&length, field.data(), field.size());
  if (length > max_header_bytes) {
    refuse(fmt::format("its header has {}, over the limit of {}", format_bytes(length),
                       format_bytes(max_header_bytes)));
  }
  return parse_npy_header(read_all(length));
}

NpyArray read_header_and_data(InputFile& file) {
  NpyHeader header = read_header(file);
  const std::size_t bytes =
      checked_product(element_count(header.shape), header.element_bytes, "its size");
  const auto require_all = [&](std::size_t found) {
    if (found >= bytes) return;
    refuse(fmt::format("it is truncated: {} of {} takes {}, and it has {}", to_string(header.shape),
                       header.type, counted(bytes, "byte"), found));
  };
  require_all(file.bytes_left().value_or(bytes));
  announce_if_long("reading", bytes);
  HostBlock block = make_host_block(std::max<std::size_t>(bytes, 1));
  require_all(file.read(block.get(), bytes));
  const std::span<const std::byte> data(block.get(), bytes);
  return {std::move(header), std::move(block), data, !read_text(file, 1).empty()};
}

}  // namespace

bool is_npy(const std::filesystem::path& path) {
  InputFile file(path);
  return read_text(file, magic.size()) == magic;
}

NpyArray read_npy(const std::filesystem::path& path) {
  InputFile file(path);
  try {
    return read_header_and_data(file);
  } catch (const Error& error) {
    Error::Details details = error.details();
    if (!contains(details.problem, path.string() + ":"))
      details.problem = path.string() + ": " + details.problem;
    throw Error(details);
  }
}

void write_npy(const std::filesystem::path& path, const NpyHeader& header,
               std::span<const std::byte> data) {
  announce_if_long("writing", data.size());
  write_file(path, format_npy_header(header),
             {reinterpret_cast<const char*>(data.data()), data.size()});
}

}  // namespace ferry
