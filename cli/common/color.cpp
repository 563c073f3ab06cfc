#include "cli/common/color.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace ferry::cli {
namespace {

struct Label {
  std::string_view text;
  std::string_view style;
  bool is_indented;  ///< Whether it starts an indented line, and not a report's first line.
};

constexpr std::array labels{Label{"error:", "1;31", false},  Label{"FAILED", "1;31", false},
                            Label{"WRONG:", "1;31", false},  Label{"warning:", "1;35", false},
                            Label{"advice:", "1;36", false}, Label{"cause:", "1", true}};

/// Where the label stands as Ferry's own word, or npos. Quoted source is always indented.
std::size_t find_label(std::string_view line, const Label& label) {
  if (label.is_indented) return line.starts_with(fmt::format("  {}", label.text)) ? 2 : npos;
  const std::size_t at = line.starts_with(' ') ? npos : line.find(fmt::format(" {}", label.text));
  return at == npos ? npos : at + 1;
}

/// Only a line's first label is coloured, since the user's text may follow it.
std::string colored(std::string_view line) {
  const auto place = [&](const Label& label) { return find_label(line, label); };
  const Label first = std::ranges::min(labels, {}, place);
  const std::size_t at = place(first);
  if (at == npos) return std::string(line);
  return fmt::format("{}\033[{}m{}\033[0m{}", line.substr(0, at), first.style, first.text,
                     line.substr(at + first.text.size()));
}

}  // namespace

std::string colored_for(std::FILE* stream, std::string_view text) {
  if (isatty(fileno(stream)) == 0 || !environment("NO_COLOR").empty() ||
      environment("TERM") == "dumb")
    return std::string(text);
  std::string result;
  while (!text.empty()) {
    const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    result += colored(text.substr(0, length));
    text.remove_prefix(length);
  }
  return result;
}

}  // namespace ferry::cli
