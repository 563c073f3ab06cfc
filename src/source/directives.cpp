#include "source/directives.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace ferry::source {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view line_opening = "#line 1 \"";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_';
}

std::string_view leading_word(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_word_character)};
}

std::string join_continued_lines(std::string_view text) {
  std::string joined;
  for (std::size_t end = 0; (end = text.find("\\\n")) != npos; text.remove_prefix(end + 2)) {
    joined += text.substr(0, end);
  }
  return joined.append(text);
}

std::string_view skip_blanks(std::string_view text) {
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\f\v"), text.size()));
    const std::size_t end = text.starts_with("/*") ? text.find("*/", 2) : npos;
    if (end == npos) return text;
    text.remove_prefix(end + 2);
  }
}

/// Reads the "name" or <name> that `text` should start with.
void read_header_name(std::string_view text, Includes& includes) {
  text = skip_blanks(text);
  if (text.starts_with('"') || text.starts_with('<')) {
    const std::size_t end = text.find_first_of(text.front() == '"' ? "\"\n" : ">\n", 1);
    if (end != npos) includes.names.emplace_back(text.substr(1, end - 1));
  } else if (!leading_word(text).empty()) {
    includes.computed = true;
  }
}

}  // namespace

Includes find_includes(std::string_view text) {
  const std::string joined = join_continued_lines(text);
  Includes includes;
  for (std::string_view rest = joined; !rest.empty();) {
    const bool is_directive = rest.starts_with('#');
    if (is_directive) rest = skip_blanks(rest.substr(1));
    const std::string_view word = leading_word(rest);
    rest.remove_prefix(word.empty() && !is_directive ? 1 : word.size());
    if (is_directive && (word == "include" || word == "include_next" || word == "import")) {
      read_header_name(rest, includes);
    } else if (word.starts_with("__has_include") && skip_blanks(rest).starts_with('(')) {
      read_header_name(skip_blanks(rest).substr(1), includes);
    }
  }
  return includes;
}

std::string line_directive(std::string_view name) {
  std::string directive(line_opening);
  for (const char c : name) {
    if (static_cast<unsigned char>(c) < ' ') {
      directive += fmt::format("\\{:03o}", c);
      continue;
    }
    if (c == '"' || c == '\\' || c == '?') directive += '\\';
    directive += c;
  }
  return directive + "\"\n";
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
