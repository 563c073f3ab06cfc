#include "source/directives.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry::source {
namespace {

constexpr std::string_view line_opening = "#line 1 \"";

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_';
}

std::string_view leading_word(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_word_character)};
}

constexpr std::string_view continuation = "\\\n";

/// The first place from `at` on that is not white space, a comment or a line's continuation.
std::size_t skip_blanks(std::string_view text, std::size_t at) {
  while (true) {
    at = std::min(text.find_first_not_of(" \t\f\v", at), text.size());
    const std::string_view rest = text.substr(at);
    const std::size_t end = rest.starts_with("/*")           ? rest.find("*/", 2)
                            : rest.starts_with(continuation) ? 0
                                                             : npos;
    if (end == npos) return at;
    at += end + 2;
  }
}

/// Reads the "name" or <name> that should come at `at`.
void read_header_name(std::string_view text, std::size_t at, Includes& includes) {
  at = skip_blanks(text, at);
  const bool is_quoted = text.substr(at).starts_with('"');
  const std::size_t end = is_quoted || text.substr(at).starts_with('<')
                              ? text.find_first_of(is_quoted ? "\"\n" : ">\n", at + 1)
                              : npos;
  if (end == npos || text[end] == '\n') {
    includes.computed = true;
  } else {
    includes.found.push_back({std::string(text.substr(at + 1, end - at - 1)), is_quoted, at + 1});
  }
}

/// `at` is just past the #.
void read_directive(std::string_view text, std::size_t at, Includes& includes) {
  at = skip_blanks(text, at);
  const std::string_view word = leading_word(text.substr(at));
  at += word.size();
  if (word == "include") {
    read_header_name(text, at, includes);
  } else if (word == "include_next" || word == "import" ||
             (std::string_view("include").starts_with(word) &&
              text.substr(at).starts_with(continuation))) {
    includes.computed = true;
  }
}

std::string escape_for_literal(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ') {
      escaped += fmt::format("\\{:03o}", c);
      continue;
    }
    if (c == '"' || c == '\\' || c == '?') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace

Includes find_includes(std::string_view text) {
  Includes includes;
  bool starts_line = true;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view word = leading_word(text.substr(at));
    if (starts_line && text[at] == '#') {
      read_directive(text, at + 1, includes);
    } else if (word.starts_with("__has_include")) {
      const std::size_t bracket = skip_blanks(text, at + word.size());
      if (text.substr(bracket).starts_with('(')) read_header_name(text, bracket + 1, includes);
    }
    // Only white space and comments may come before a directive.
    const bool ends_comment = text[at] == '/' && at > 0 && text[at - 1] == '*';
    starts_line = text[at] == '\n' || ends_comment ||
                  (starts_line && contains(" \t\f\v", text.substr(at, 1)));
    at += std::max<std::size_t>(word.size(), 1);
  }
  return includes;
}

std::string line_directive(std::string_view name) {
  return fmt::format("{}{}\"\n", line_opening, escape_for_literal(name));
}

std::string error_directive(std::string_view message) {
  return fmt::format("#error \"{}\"\n", escape_for_literal(message));
}

std::optional<std::string> presumed_place(std::string_view text, std::size_t line) {
  for (; !text.starts_with(line_opening); --line) {
    if (line <= 1 || !contains(text, "\n")) return {};
    text.remove_prefix(text.find('\n') + 1);
  }
  std::string name;
  for (std::size_t i = line_opening.size(); i + 1 < text.size() && text[i] != '"'; ++i) {
    if (text[i] == '\\' && !is_digit(text[i + 1])) ++i;
    name += text[i];
  }
  return fmt::format("{}:{}", name, line - 1);
}

std::string define_directive(std::string_view definition) {
  const std::size_t equals = definition.find('=');
  const std::string_view head = definition.substr(0, equals);
  const std::string value = equals == npos ? "1" : trim(definition.substr(equals + 1));
  const std::string_view name = leading_word(head);
  const std::string_view parameters = head.substr(name.size());
  if (name.empty() || is_digit(name.front()) ||
      !(parameters.empty() || (parameters.starts_with('(') && parameters.ends_with(')')))) {
    refuse(fmt::format("the define \"{}\" is not NAME or NAME=VALUE", definition),
           definition.starts_with("-D") ? "Leave out the -D." : "");
  }
  const std::size_t comment = definition.rfind("/*");
  const bool opens_comment = comment != npos && !contains(definition.substr(comment + 2), "*/");
  const bool breaks_line = definition.find_first_of(std::string_view("\n\r\0", 3)) != npos;
  if (breaks_line || opens_comment || value.ends_with('\\') || value.ends_with("?\?/")) {
    refuse(fmt::format("the define {} does not end on its own line", name),
           "It may hold no line break, open comment or final backslash.");
  }
  return fmt::format("#define {} {}\n", head, value);
}

}  // namespace ferry::source
