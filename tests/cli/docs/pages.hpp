// Reads the manual's Markdown pages.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/project.hpp"

namespace test {

/// A fenced block of code.
struct Block {
  std::string language;
  std::string text;
};

/// Returns the text of a file whose path is relative to the checkout.
std::string text_of(const std::filesystem::path& path);
Words lines_of(const std::string& text);
/// Returns the first group of each match.
Words find_all(const std::string& text, const std::string& pattern);

std::vector<Block> blocks_in(const std::string& text);
/// Returns the text of each of a page's blocks that is in this language.
Words blocks_in(const std::filesystem::path& page, const std::string& language);

/// Returns the paths of all pages, relative to the checkout.
std::vector<std::filesystem::path> all_pages();

}  // namespace test
