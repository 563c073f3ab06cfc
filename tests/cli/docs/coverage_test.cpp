// The manual's reference leaves nothing out, and its links lead somewhere.
#include <ferry/compare.hpp>
#include <set>

#include "cli/docs/reader.hpp"

namespace {

namespace fs = std::filesystem;
using test::find_all;
using test::lines_of;
using test::text_of;
using test::Words;

class Docs : public testing::Test, protected test::Reader {
 protected:
  Docs() {
    for (const fs::path& page : test::all_pages()) {
      if (page.parent_path() == "docs") note_tables(text_of(page));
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

  /// Each name must be a whole word of the code in some table's row, which is where the manual
  /// explains one. A mention in passing is not enough.
  void expect_explained(const Words& names, std::size_t at_least) const {
    EXPECT_GE(names.size(), at_least);
    for (const std::string& name : names)
      EXPECT_TRUE(explained.contains(name)) << name << " is in no table of the docs";
  }

  std::set<std::string> explained;
};

TEST_F(Docs, CoverEachCommandAndOption) {
  const Words commands = find_all(type("ferry --help").out, R"(\n  ([a-z]+) )");
  for (const std::string& command : commands) {
    expect_explained({"ferry " + command}, 1);
    expect_explained(find_all(type("ferry " + command + " --help").out, "(--[a-z-]+)"), 1);
  }
  EXPECT_GE(commands.size(), 10U);
}

TEST_F(Docs, CoverEachFindingCauseAndVariable) {
  Words kinds = find_all(text_of("src/report/finding.cpp"), R"x("([a-z-]+)"[,}])x");
  for (const char* const severity : {"error", "warning", "advice"}) std::erase(kinds, severity);
  expect_explained(kinds, 20);
  EXPECT_THAT(find_all(text_of("docs/findings.md"), R"(\n### ([a-z-]+))"),
              testing::IsSupersetOf(std::set(kinds.begin(), kinds.end())));
  Words causes;
  for (int cause = 1; cause <= static_cast<int>(ferry::Cause::shape); ++cause)
    causes.push_back(to_string(static_cast<ferry::Cause>(cause)));
  expect_explained(causes, 11);
  expect_explained(
      lines_of(type("grep -rhoP 'environment\\w*\\(\"\\KFERRY_\\w+' '" SOURCE_DIR "/src'").out),
      10);
}

TEST_F(Docs, LinkToWhatExists) {
  for (const fs::path& page : test::all_pages()) {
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
