#include "source/pasted.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <span>

#include "core/text.hpp"
#include "core/unicode.hpp"
#include "source/tokens.hpp"

namespace ferry::source {
namespace {

bool is_high(char byte) { return static_cast<unsigned char>(byte) >= 0x80; }
bool is_ascii(std::string_view text) { return std::ranges::none_of(text, is_high); }

/// Nothing unless the text is UTF-8.
std::optional<std::u32string> code_points(std::string_view text) {
  const std::optional<std::string> wide = transcode(text, "UTF-8", "WCHAR_T");
  if (!wide) return {};
  std::u32string codes(wide->size() / sizeof(char32_t), 0);
  std::memcpy(codes.data(), wide->data(), wide->size());
  return codes;
}

/// The bytes of the unusual space that `text` starts with, or none.
std::string_view leading_space(std::string_view text, bool is_utf8) {
  constexpr std::array<std::string_view, 18> spaces{
      "\u00A0", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007",
      "\u2008", "\u2009", "\u200A", "\u202F", "\u205F", "\u3000", "\u200B", "\u2060", "\uFEFF"};
  if (!is_high(text.front())) return {};
  for (const std::string_view space : spaces) {
    if (text.starts_with(space)) return space;
  }
  // The no-break space of Latin-1 and of the Windows code pages.
  return !is_utf8 && text.starts_with('\xA0') ? "\xA0" : "";
}

bool has_width(std::string_view space) {
  return space != "\u200B" && space != "\u2060" && space != "\uFEFF";
}

/// Appends `text` with each unusual space replaced by what `plain` makes of it.
void append_replacing(std::string& result, std::string_view text, bool is_utf8, auto plain) {
  while (!text.empty()) {
    const std::string_view space = leading_space(text, is_utf8);
    result += space.empty() ? text.substr(0, 1) : std::string_view(plain(space));
    text.remove_prefix(std::max<std::size_t>(space.size(), 1));
  }
}

/// The ASCII mark that `c` was meant to be, or 0.
char plain_mark(char32_t c) {
  if (c >= 0xFF01 && c <= 0xFF5E) return static_cast<char>(c - 0xFF01 + '!');
  constexpr std::u32string_view lookalikes = U"“”‘’–—−×。、【】《》";
  constexpr std::string_view meant = "\"\"''---*.,[]<>";
  const std::size_t at = lookalikes.find(c);
  return at == npos ? '\0' : meant[at];
}

/// Describes any lookalike punctuation in the token, or returns an empty string.
std::string complaint_about(const Token& token) {
  if (token.kind == Token::Kind::literal || is_ascii(token.text)) return {};
  const std::optional<std::u32string> codes = code_points(token.text);
  if (!codes) {
    return "the code has bytes that are not UTF-8, perhaps full-width punctuation or a space of "
           "another encoding: type it again in ASCII";
  }
  const auto mark = std::ranges::find_if(*codes, plain_mark);
  if (mark == codes->end()) return {};
  return fmt::format(
      "{} (U+{:04X}) is full-width or typographic punctuation: type {} instead",
      transcode({reinterpret_cast<const char*>(&*mark), sizeof *mark}, "WCHAR_T", "UTF-8")
          .value_or(""),
      static_cast<unsigned>(*mark), plain_mark(*mark));
}

}  // namespace

std::string with_plain_spaces(std::string text) {
  if (is_ascii(text)) return text;
  const bool is_utf8 = code_points(text).has_value();
  // The literals are found in a copy whose spaces are plain, and whose offsets are the same.
  std::string spaced;
  append_replacing(spaced, text, is_utf8,
                   [](std::string_view space) { return std::string(space.size(), ' '); });
  std::string result;
  std::size_t done = 0;
  const auto append_code_up_to = [&](std::size_t end) {
    append_replacing(result, std::string_view(text).substr(done, end - done), is_utf8,
                     [](std::string_view space) { return has_width(space) ? " " : ""; });
  };
  const Tokens tokens(spaced, Tokens::Stage::raw);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kind != Token::Kind::literal) continue;
    append_code_up_to(tokens.offset(i));
    result.append(text, tokens.offset(i), tokens[i].text.size());
    done = tokens.offset(i) + tokens[i].text.size();
  }
  append_code_up_to(text.size());
  return result;
}

std::string with_comments_ended(std::string text) {
  if (is_ascii(text) || code_points(text)) return text;
  std::string spaced = text;
  std::vector<std::size_t> backslashes;
  for (std::size_t at = 0; (at = text.find("\\\n", at + 1)) != npos;) {
    // In those encodings, each high byte that begins a character takes the next byte with it.
    std::size_t character = text.rfind('\n', at) + 1;
    while (character < at) character += is_high(text[character]) ? 2U : 1U;
    if (character != at) spaced[backslashes.emplace_back(at)] = ' ';
  }
  // Such a comment lies between two tokens.
  const Tokens tokens(spaced, Tokens::Stage::raw);
  std::size_t next = 0;
  for (const std::size_t at : backslashes) {
    while (tokens.offset(next) < at) ++next;
    const std::size_t gap = next == 0 ? 0 : tokens.offset(next - 1) + tokens[next - 1].text.size();
    if (gap < at && contains(std::string_view(text).substr(gap, at - gap), "//")) text[at] = ' ';
  }
  return text;
}

std::string with_plain_launches(std::string text) {
  if (!contains(text, "<<<") && !contains(text, "< <")) return text;
  const std::string original = text;
  const Tokens tokens(original, Tokens::Stage::raw);
  const auto is_three = [&](std::size_t at, std::string_view mark) {
    return tokens[at].is(mark) && tokens[at + 1].is(mark) && tokens[at + 2].is(mark);
  };
  const auto join_three = [&](std::size_t at) {
    const auto span =
        std::span(text).subspan(tokens.offset(at), tokens.offset(at + 2) + 1 - tokens.offset(at));
    std::ranges::stable_partition(span, [](char c) { return c == '<' || c == '>'; });
  };
  std::vector<std::size_t> braces;
  for (std::size_t open = 0; open < tokens.size(); ++open) {
    if (!is_three(open, "<") || tokens[open - 1].is("operator")) continue;
    std::size_t close = open + 3;
    while (close < tokens.size() && !tokens[close].is(";") &&
           !(is_three(close, ">") && tokens[close + 3].is("(")))
      close = tokens.skip(close);
    if (!is_three(close, ">")) continue;
    join_three(open);
    join_three(close);
    for (std::size_t at = open + 3; at < close; at = tokens.skip(at)) {
      if (tokens[at].is("{") && tokens[at - 1].is_any({"<", ","}))
        braces.push_back(tokens.offset(at));
    }
  }
  for (; !braces.empty(); braces.pop_back()) text.insert(braces.back(), "dim3");
  return text;
}

std::string find_lookalikes(std::string_view text, std::string_view name) {
  constexpr int most_lines = 5;
  if (is_ascii(text)) return {};
  std::string found;
  int lines = 0;
  std::size_t last_line = 0;
  for (const Token& token : Tokens(text, Tokens::Stage::raw)) {
    const std::string complaint = token.line == last_line ? "" : complaint_about(token);
    if (complaint.empty()) continue;
    last_line = token.line;
    found += fmt::format("{}:{}: {}\n", name, token.line, complaint);
    if (++lines == most_lines) break;
  }
  return found;
}

}  // namespace ferry::source
