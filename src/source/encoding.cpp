#include "source/encoding.hpp"

#include <array>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/unicode.hpp"

namespace ferry::source {
namespace {

using std::string_view_literals::operator""sv;

struct ByteOrderMark {
  std::string_view bytes;
  const char* encoding;
};

// UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
constexpr std::array wide_marks{
    ByteOrderMark{"\xFF\xFE\0\0"sv, "UTF-32"}, ByteOrderMark{"\0\0\xFE\xFF"sv, "UTF-32"},
    ByteOrderMark{"\xFF\xFE", "UTF-16"}, ByteOrderMark{"\xFE\xFF", "UTF-16"}};

std::string narrow(std::string_view bytes, std::string_view name) {
  for (const auto& [mark, encoding] : wide_marks) {
    if (!bytes.starts_with(mark)) continue;
    if (auto text = transcode(bytes, encoding, "UTF-8")) return std::move(*text);
    refuse(fmt::format("{} starts as {}, but is damaged", name, encoding));
  }
  return std::string(bytes);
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
  const std::string narrowed = narrow(bytes, name);
  std::string_view text = narrowed;
  constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  while (text.starts_with(utf8_mark)) text.remove_prefix(utf8_mark.size());
  // A C array's terminator, or the end-of-file mark of DOS.
  while (text.ends_with('\0') || text.ends_with('\x1A')) text.remove_suffix(1);
  if (const std::size_t nul = text.find('\0'); nul != npos) {
    refuse(fmt::format("{} is not source text: byte {} is NUL", name, nul),
           "If it is UTF-16, save it with a byte-order mark, or as UTF-8.");
  }
  return with_unix_line_ends(text);
}

}  // namespace ferry::source
