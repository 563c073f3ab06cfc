#include "source/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <tuple>

#include "core/text.hpp"

namespace ferry::source {
namespace {

using enum Token::Kind;

/// Bytes past ASCII count, so that a name in any script is one word.
bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

/// Up to `stop`, or to the end of the line, with escapes and continuations passed over.
std::size_t length_until(std::string_view text, char stop) {
  std::size_t at = 1;
  while (at < text.size() && text[at] != stop && text[at] != '\n') at += text[at] == '\\' ? 2U : 1U;
  return std::min(at, text.size());
}

std::size_t length_through(std::string_view text, std::string_view closing, std::size_t from) {
  const std::size_t at = text.find(closing, from);
  return at == npos ? text.size() : at + closing.size();
}

std::size_t blank_length(std::string_view text) {
  if (text.starts_with("//")) return length_until(text, '\n');
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  if (text.starts_with("\\\n")) return 2;
  return std::min(text.find_first_not_of(" \t\n\r\f\v"), text.size());
}

std::size_t number_length(std::string_view text) {
  std::size_t at = 1;
  for (; at < text.size(); ++at) {
    const char c = text[at];
    const bool is_exponent_sign =
        (c == '+' || c == '-') && std::string_view("eEpP").find(text[at - 1]) != npos;
    const bool is_separator =
        c == '\'' && at + 1 < text.size() && (is_digit(text[at + 1]) || is_letter(text[at + 1]));
    if (!is_digit(c) && !is_letter(c) && c != '.' && !is_exponent_sign && !is_separator) break;
  }
  return at;
}

std::pair<Token::Kind, std::size_t> read_word(std::string_view text) {
  const std::string_view name(text.begin(), std::ranges::find_if_not(text, [](char c) {
                                return is_letter(c) || is_digit(c);
                              }));
  const std::string_view rest = text.substr(name.size());
  const bool is_raw =
      rest.starts_with('"') && Token{.text = name}.is_any({"R", "LR", "uR", "UR", "u8R"});
  const std::size_t bracket = is_raw ? rest.substr(0, 18).find('(') : npos;
  if (bracket == npos) return {word, name.size()};
  return {literal,
          name.size() +
              length_through(rest, fmt::format("){}\"", rest.substr(1, bracket - 1)), bracket)};
}

std::pair<Token::Kind, std::size_t> read_token(std::string_view text) {
  const char c = text[0];
  if (is_letter(c)) return read_word(text);
  if (is_digit(c) || (c == '.' && text.size() > 1 && is_digit(text[1])))
    return {number, number_length(text)};
  if (c == '"' || c == '\'') {
    const std::size_t length = length_until(text, c);
    return {literal, length + (text.substr(length).starts_with(c) ? 1 : 0)};
  }
  return {symbol, text.starts_with("...")                            ? 3
                  : text.starts_with("::") || text.starts_with("->") ? 2
                                                                     : 1};
}

/// Applies `# 12 "file" 3`, which speaks of the next line. False for any other directive.
bool apply_marker(std::string_view text, Token& place) {
  const std::size_t open = text.find('"');
  std::size_t line = 0;
  if (!text.starts_with("# ") || open == npos ||
      std::from_chars(text.data() + 2, text.data() + open, line).ec != std::errc())
    return false;
  const std::size_t close = text.rfind('"');
  place.line = line - 1;
  place.in_system_header = text.find(" 3", close) != npos;
  return true;
}

}  // namespace

bool Token::is_any(std::initializer_list<std::string_view> spellings) const {
  return std::ranges::find(spellings, text) != spellings.end();
}

Tokens::Tokens(std::string_view text, Stage stage) : text_(text) {
  Token token{.line = 1};
  bool starts_line = true;
  for (std::size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    length = blank_length(text);
    if (length == 0) {
      const bool is_directive = stage == Stage::preprocessed && starts_line && text[0] == '#';
      std::tie(token.kind, length) =
          is_directive ? std::pair(directive, std::min(text.find('\n'), text.size()))
                       : read_token(text);
      token.text = text.substr(0, length);
      token.partner = tokens_.size();
      if (!is_directive || !apply_marker(token.text, token)) tokens_.push_back(token);
      starts_line = false;
    } else {
      starts_line |= text.substr(0, length).find('\n') != npos;
    }
    token.line += static_cast<std::size_t>(std::ranges::count(text.substr(0, length), '\n'));
  }
  pair_brackets();
}

void Tokens::pair_brackets() {
  constexpr std::string_view opening = "([{";
  constexpr std::string_view closing = ")]}";
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < size(); ++i) {
    if (tokens_[i].kind != symbol) continue;
    const char c = tokens_[i].text[0];
    if (opening.find(c) != npos) open.push_back(i);
    if (open.empty() || closing.find(c) != opening.find(tokens_[open.back()].text[0])) continue;
    std::swap(tokens_[i].partner, tokens_[open.back()].partner);
    open.pop_back();
  }
}

std::size_t Tokens::offset(std::size_t index) const {
  return index < size() ? static_cast<std::size_t>(tokens_[index].text.data() - text_.data())
                        : text_.size();
}

std::size_t Tokens::skip(std::size_t index) const {
  return std::max(index, (*this)[index].partner) + 1;
}

std::size_t Tokens::other_angle(std::size_t index) const {
  constexpr int longest_list = 4096;
  const Token& start = (*this)[index];
  const bool forward = start.is("<");
  if (!forward && !start.is(">")) return index;
  int depth = 0;
  std::size_t at = index;
  for (int steps = 0; steps < longest_list && at < size(); ++steps) {
    const Token& token = tokens_[at];
    if (token.is_any({"<", ">"})) depth += token.is(start.text) ? 1 : -1;
    if (depth == 0) return at;
    if (token.is(";") || (forward ? token.partner < at : token.partner > at)) break;
    at = forward ? token.partner + 1 : token.partner - 1;
  }
  return index;
}

}  // namespace ferry::source
