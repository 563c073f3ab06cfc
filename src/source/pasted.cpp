#include "source/pasted.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "source/encoding.hpp"
#include "source/tokens.hpp"

namespace ferry::source {
namespace {

std::optional<std::string_view> plain_space(char32_t c) {
  if (c == 0xA0 || (c >= 0x2000 && c <= 0x200A) || c == 0x202F || c == 0x205F || c == 0x3000)
    return " ";
  if (c == 0x200B || c == 0x2060 || c == 0xFEFF) return "";
  return {};
}

/// The ASCII mark that `c` was meant to be, or 0.
char plain_mark(char32_t c) {
  if (c >= 0xFF01 && c <= 0xFF5E) return static_cast<char>(c - 0xFF01 + '!');
  constexpr std::u32string_view lookalikes = U"“”‘’–—−×。、【】《》";
  constexpr std::string_view meant = "\"\"''---*.,[]<>";
  const std::size_t at = lookalikes.find(c);
  return at == std::u32string_view::npos ? '\0' : meant[at];
}

/// The first character of `token` that `is_wanted`, unless the token is a literal.
std::optional<Character> find_in_code(const Token& token, auto is_wanted) {
  if (token.kind == Token::Kind::literal) return {};
  for (std::string_view rest = token.text; !rest.empty();) {
    const Character character = first_character(rest);
    if (is_wanted(character.code)) return character;
    rest.remove_prefix(character.bytes.size());
  }
  return {};
}

}  // namespace

std::string with_plain_spaces(std::string text) {
  if (is_ascii(text)) return text;
  const Tokens tokens(text, Tokens::Stage::raw);
  if (std::ranges::none_of(
          tokens, [](const Token& token) { return find_in_code(token, plain_space).has_value(); }))
    return text;
  std::string plain;
  for (std::string_view rest = text; !rest.empty();) {
    const Character character = first_character(rest);
    plain += plain_space(character.code).value_or(character.bytes);
    rest.remove_prefix(character.bytes.size());
  }
  return plain;
}

std::string find_lookalikes(std::string_view text, std::string_view name) {
  constexpr int most_lines = 5;
  std::string found;
  int lines = 0;
  std::size_t last_line = 0;
  for (const Token& token : Tokens(text, Tokens::Stage::raw)) {
    const std::optional<Character> mark = find_in_code(token, plain_mark);
    if (!mark || token.line == last_line) continue;
    last_line = token.line;
    found += fmt::format(
        "{}:{}: {} (U+{:04X}) is full-width or typographic punctuation: type {} instead\n", name,
        token.line, mark->bytes, static_cast<unsigned>(mark->code), plain_mark(mark->code));
    if (++lines == most_lines) break;
  }
  return found;
}

}  // namespace ferry::source
