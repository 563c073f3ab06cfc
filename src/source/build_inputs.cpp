#include "source/build_inputs.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "core/files.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "source/system_headers.hpp"

namespace ferry::source {

std::string describe_toolchain(std::vector<std::string> command, bool is_c) {
  command.insert(command.end(),
                 {"-###", "-c", "-x", is_c ? "c" : "c++", "/dev/null", "-o", "/dev/null"});
  std::string description = run_tool(command, search_variables()).output;
  std::string words = description;
  std::ranges::replace_if(
      words, [](char c) { return c == '"' || c == '=' || c == '\n'; }, ' ');
  std::vector<std::string> files = split(words, ' ');
  files.insert(files.end(), {find_program("as"), find_program("ld")});
  for (const std::string& file : files) {
    std::error_code absent;
    if (std::filesystem::is_regular_file(file, absent)) description += stamp_of(file);
  }
  return description;
}

std::string without_scratch(std::string text, const std::string& folder,
                            const std::vector<std::string>& include_dirs) {
  for (const std::string& path : {folder, include_dirs.empty() ? folder : include_dirs.front()}) {
    std::string shorter;
    std::size_t done = 0;
    for (std::size_t at = 0; (at = text.find(path + "/", done)) != npos; done = at + path.size())
      shorter.append(text, done, at - done);
    text = std::move(shorter.append(text, done));
  }
  return text;
}

bool has_assembler_includes(std::string_view text) {
  // A directive may be in either case, and may be put together from several literals.
  std::string dense;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // Skip member names such as .included, which PyTorch's headers have.
    if (text.substr(at).starts_with(".included") || text.substr(at).starts_with(".includes"))
      continue;
    const char c = text[at];
    if (c != '"' && c != ' ' && c != '\n')
      dense += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return contains(dense, ".incbin") || contains(dense, ".include");
}

}  // namespace ferry::source
