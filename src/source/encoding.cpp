#include "source/encoding.hpp"

#include <iconv.h>

#include <cstdint>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry::source {
namespace {

/// The name of a wide encoding, or null. Without a mark, source starts with an ASCII character.
const char* wide_encoding(std::string_view bytes) {
  using std::string_view_literals::operator""sv;
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  if (bytes.size() < 4 || (bytes[0] == '\0') == (bytes[1] == '\0')) return nullptr;
  return bytes[0] == '\0' ? "UTF-16BE" : "UTF-16LE";
}

std::string to_utf8(std::string bytes, const char* encoding, std::string_view name) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    fail(Error::Kind::unsupported,
         fmt::format("{} is {}, which this system's iconv cannot read", name, encoding),
         "Save it as UTF-8.");
  }
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) {
    refuse(fmt::format("{} starts as {} but is damaged at byte {}", name, encoding,
                       bytes.size() - in_left));
  }
  text.resize(text.size() - out_left);
  return text;
}

std::string with_unix_line_ends(std::string_view text) {
  std::string result;
  result.reserve(text.size() + 1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r') {
      result += text[i];
    } else if (!text.substr(i + 1).starts_with('\n') && !text.substr(i + 1).starts_with("\r\n")) {
      result += '\n';
    }
  }
  if (!result.ends_with('\n')) result += '\n';
  return result;
}

}  // namespace

std::string decode(std::string_view bytes, std::string_view name) {
  std::string converted;
  if (const char* encoding = wide_encoding(bytes)) {
    converted = to_utf8(std::string(bytes), encoding, name);
    bytes = converted;
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  while (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  // A C array's terminator, or the end-of-file mark of DOS.
  while (bytes.ends_with('\0') || bytes.ends_with('\x1A')) bytes.remove_suffix(1);
  if (const std::size_t nul = bytes.find('\0'); nul != std::string_view::npos) {
    refuse(fmt::format("{} is not source text: byte {} is NUL", name, nul));
  }
  return with_unix_line_ends(bytes);
}

}  // namespace ferry::source
