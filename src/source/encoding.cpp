#include "source/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <bit>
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

bool is_high(char byte) { return static_cast<unsigned char>(byte) >= 0x80; }

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = first_character(text).bytes.size();
    if (length == 1 && is_high(text[0])) return false;
    text.remove_prefix(length);
  }
  return true;
}

/// GBK cannot pass through, since a character's second byte may be a backslash. Most of its pairs
/// have two high bytes, which Western text seldom has.
bool looks_like_gbk(std::string_view text) {
  if (is_utf8(text)) return false;
  int evidence = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!is_high(text[i])) continue;
    if (++i == text.size() || static_cast<unsigned char>(text[i]) < '@') return false;
    const bool is_latin_indent = text.substr(i - 1, 2) == "\xA0\xA0";
    evidence += is_high(text[i]) && !is_latin_indent ? 2 : -1;
  }
  return evidence > 0;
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

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const Character single{lead, text.substr(0, 1)};
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > std::min<std::size_t>(4, text.size())) return single;
  char32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return single;
    code = code << 6 | static_cast<char32_t>(byte & 0x3F);
  }
  return {code, text.substr(0, length)};
}

bool is_ascii(std::string_view text) { return std::ranges::none_of(text, is_high); }

std::string decode(std::string_view bytes, std::string_view name) {
  std::string converted;
  if (const char* encoding = wide_encoding(bytes)) {
    converted = to_utf8(std::string(bytes), encoding, name);
    bytes = converted;
  } else if (looks_like_gbk(bytes)) {
    converted = to_utf8(std::string(bytes), "GB18030", name);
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
