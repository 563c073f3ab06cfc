// The manual's snippets run and print what it shows, and its reference leaves nothing out.
#include <ferry/compare.hpp>
#include <filesystem>
#include <fstream>
#include <regex>
#include <set>

#include "cli/project.hpp"

namespace {

namespace fs = std::filesystem;
using test::Words;

std::string text_of(const fs::path& path) {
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

Words blocks_in(const fs::path& page, const std::string& language) {
  const std::string text = text_of(page);
  const std::string opening = "```" + language + "\n";
  Words blocks;
  for (std::size_t at = 0; (at = text.find(opening, at)) != std::string::npos;) {
    at += opening.size();
    blocks.push_back(text.substr(at, text.find("```", at) - at));
  }
  return blocks;
}

/// Each match's first group.
Words find_all(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

class Docs : public testing::Test, protected test::Project {
 protected:
  Docs() {
    fs::create_directory_symlink(SOURCE_DIR "/examples", path("examples"));
    fs::create_directory(path("build"));
    fs::create_directory_symlink(test::path_of(""), path("build/bin"));
    for (const fs::path& page : fs::directory_iterator(SOURCE_DIR "/docs")) {
      if (page.extension() == ".md") note_tables(text_of(page));
    }
  }

  void note_tables(const std::string& text) {
    for (const std::string& line : lines_of(text)) {
      if (!line.starts_with('|')) continue;
      for (const std::string& code : find_all(line, "`([^`]+)`")) {
        for (const std::string& word : find_all(code, R"(((?:ferry )?[\w-]+))"))
          explained.insert(word);
      }
    }
  }

  test::Finished shell(const std::string& line) const {
    return execute(
        "/bin/sh",
        {"-c",
         "PATH=$PWD/build/bin:$PATH FERRY_DEVICE=cpu; export FERRY_DEVICE; exec 2>&1; " + line});
  }

  /// Each name must be a whole word of the code in some table's row, which is where the manual
  /// explains one. A mention in passing is not enough.
  void expect_explained(const Words& names, std::size_t at_least) const {
    EXPECT_GE(names.size(), at_least);
    for (const std::string& name : names)
      EXPECT_TRUE(explained.contains(name)) << name << " is in no table of the docs";
  }

  std::set<std::string> explained;
  const Words readmes{"README.md", "README.zh-CN.md"};
};

TEST_F(Docs, ShowWhatTheCommandPrints) {
  for (const char* const page :
       {"README.md", "README.zh-CN.md", "docs/check.md", "docs/launch.md"}) {
    const Words shown = lines_of(blocks_in(page, "text").at(0));
    ASSERT_THAT(shown.at(0), testing::StartsWith("$ ")) << page;
    const Words printed = lines_of(shell(shown[0].substr(2)).out);
    auto next = printed.begin();
    for (const std::string& line : std::span(shown).subspan(1)) {
      if (line != "...") next = std::find(next, printed.end(), line);
      ASSERT_NE(next, printed.end()) << page << " has: " << line;
    }
  }
}

TEST_F(Docs, HaveCommandsThatSucceed) {
  std::set<std::string> commands;
  for (const std::string& page : readmes) {
    for (const std::string& line : find_all(text_of(page), R"([`\n](build/bin/[^`#\n]*[^`#\n ]))"))
      commands.insert(line);
  }
  EXPECT_GE(commands.size(), 6U);
  for (const std::string& line : commands) EXPECT_EQ(shell(line).status, 0) << line;
}

TEST_F(Docs, HaveAProgramThatRuns) {
  const std::string program = blocks_in(readmes[0], "cpp").at(0);
  EXPECT_EQ(blocks_in(readmes[1], "cpp"), Words{program});
  write("main.cpp", program);
  const test::Finished finished = shell(
      "lib=$(cd -P build/bin/../lib && pwd); c++ -std=c++20 -Wall -Werror main.cpp -I'" SOURCE_DIR
      "/include' -L\"$lib\" -Wl,-rpath,\"$lib\" -lferry && ./a.out");
  EXPECT_EQ(finished.out, "all 4 elements match\n");
}

TEST_F(Docs, CoverEachCommandAndOption) {
  const Words commands = find_all(shell("ferry --help").out, R"(\n  ([a-z]+) )");
  for (const std::string& command : commands) {
    expect_explained({"ferry " + command}, 1);
    expect_explained(find_all(shell("ferry " + command + " --help").out, "(--[a-z-]+)"), 1);
  }
  EXPECT_GE(commands.size(), 10U);
}

TEST_F(Docs, CoverEachFindingCauseAndVariable) {
  Words kinds = find_all(text_of("src/report/finding.cpp"), R"x("([a-z-]+)"[,}])x");
  for (const char* const severity : {"error", "warning", "advice"}) std::erase(kinds, severity);
  expect_explained(kinds, 20);
  Words causes;
  for (int cause = 1; cause <= static_cast<int>(ferry::Cause::shape); ++cause)
    causes.push_back(to_string(static_cast<ferry::Cause>(cause)));
  expect_explained(causes, 11);
  expect_explained(
      lines_of(shell("grep -rhoP 'environment\\w*\\(\"\\KFERRY_\\w+' '" SOURCE_DIR "/src'").out),
      10);
}

TEST_F(Docs, LinkToWhatExists) {
  Words pages = readmes;
  for (const fs::path& page : fs::directory_iterator(SOURCE_DIR "/docs")) {
    if (page.extension() == ".md") pages.push_back("docs" / page.filename());
  }
  for (const fs::path page : pages) {
    for (const std::string& link : find_all(text_of(page), R"(\]\(([^): ]+)\))")) {
      const std::size_t hash = std::min(link.find('#'), link.size());
      const fs::path target = hash == 0 ? page : page.parent_path() / link.substr(0, hash);
      EXPECT_TRUE(exists(SOURCE_DIR / target)) << page << ": " << link;
      if (hash == link.size()) continue;
      Words anchors = find_all(text_of(target), R"(\n#+ ([^\n]+))");
      for (std::string& anchor : anchors) {
        std::erase_if(anchor, [](char c) { return std::ispunct(c) != 0 && c != '-'; });
        for (char& c : anchor) c = c == ' ' ? '-' : static_cast<char>(std::tolower(c));
      }
      EXPECT_THAT(anchors, testing::Contains(link.substr(hash + 1))) << page;
    }
  }
}

}  // namespace
