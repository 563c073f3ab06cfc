#include "color.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>

#include "core/text.hpp"

namespace ferry::cli {

std::string colored_for(std::FILE* stream, std::string text) {
  if (isatty(fileno(stream)) == 0 || !environment("NO_COLOR").empty() ||
      environment("TERM") == "dumb")
    return text;
  constexpr std::string_view red = "1;31";
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> styles{{
      {" error:", red},
      {" FAILED", red},
      {" WRONG:", red},
      {" warning:", "1;35"},
      {" advice:", "1;36"},
      {" cause:", "1"},
  }};
  for (const auto& [word, style] : styles) {
    const std::string painted = fmt::format(" \033[{}m{}\033[0m", style, word.substr(1));
    for (std::size_t at = text.find(word); at != npos; at = text.find(word, at + painted.size()))
      text.replace(at, word.size(), painted);
  }
  return text;
}

}  // namespace ferry::cli
