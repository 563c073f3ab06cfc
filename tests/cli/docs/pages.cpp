#include "cli/docs/pages.hpp"

#include <fstream>
#include <regex>
#include <sstream>

namespace test {

std::string text_of(const std::filesystem::path& path) {
  std::string text;
  std::getline(std::ifstream(SOURCE_DIR / path), text, '\0');
  return text;
}

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Words find_all(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

std::vector<Block> blocks_in(const std::string& text) {
  std::vector<Block> blocks;
  bool is_inside = false;
  for (const std::string& line : lines_of(text)) {
    if (line.starts_with("```")) {
      is_inside = !is_inside;
      if (is_inside) blocks.push_back({line.substr(3), ""});
    } else if (is_inside) {
      blocks.back().text += line + "\n";
    }
  }
  return blocks;
}

Words blocks_in(const std::filesystem::path& page, const std::string& language) {
  Words texts;
  for (const Block& block : blocks_in(text_of(page))) {
    if (block.language == language) texts.push_back(block.text);
  }
  return texts;
}

std::vector<std::filesystem::path> all_pages() {
  std::vector<std::filesystem::path> pages{"README.md", "README.zh-CN.md", "CHANGELOG.md",
                                           "CONTRIBUTING.md"};
  for (const std::filesystem::path& file :
       std::filesystem::recursive_directory_iterator(SOURCE_DIR "/docs")) {
    if (file.extension() == ".md") pages.push_back(file.lexically_relative(SOURCE_DIR));
  }
  return pages;
}

}  // namespace test
