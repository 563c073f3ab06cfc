#include "core/unicode.hpp"

#include <iconv.h>

#include <cstdint>
#include <nlohmann/json.hpp>

#include "core/fail.hpp"

namespace ferry {

std::optional<std::string> transcode(std::string_view bytes, const char* from, const char* to) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    fail(Error::Kind::unsupported, fmt::format("this system cannot convert {} to {}", from, to));
  std::string text(bytes.size() * 4, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) return {};
  text.resize(text.size() - out_left);
  return text;
}

std::string printable(std::string_view bytes) {
  // The JSON library replaces invalid UTF-8, so the terminal and a JSON report show the same text.
  using nlohmann::json;
  const std::string valid =
      json::parse(json(bytes).dump(-1, ' ', false, json::error_handler_t::replace));
  std::string text;
  for (std::size_t at = 0; at < valid.size(); ++at) {
    const auto byte = static_cast<unsigned char>(valid[at]);
    const bool is_c0 = (byte < ' ' && byte != '\t' && byte != '\n') || byte == 0x7F;
    const bool is_c1 = byte == 0xC2 && static_cast<unsigned char>(valid[at + 1]) < 0xA0;
    text += is_c0 || is_c1 ? ' ' : valid[at];
    if (is_c1) ++at;
  }
  return text;
}

}  // namespace ferry
