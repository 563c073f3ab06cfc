#include "cli/docs/reader.hpp"

#include <fnmatch.h>

#include <regex>

namespace test {
namespace {

bool is_shown_as(const std::string& printed, const std::string& shown) {
  const std::string escaped = std::regex_replace(shown, std::regex(R"([*?[\\])"), R"(\$&)");
  const std::string glob = std::regex_replace(escaped, std::regex(R"(\.\.\.)"), "*");
  return fnmatch(glob.c_str(), printed.c_str(), 0) == 0;
}

void expect_as_shown(const Finished& finished, const Words& shown) {
  EXPECT_TRUE(finished.status == 0 || !shown.empty()) << finished.out;
  const Words printed = lines_of(finished.out);
  auto next = printed.begin();
  for (const std::string& line : shown) {
    if (line == "...") continue;
    next = std::find_if(next, printed.end(),
                        [&](const std::string& each) { return is_shown_as(each, line); });
    ASSERT_NE(next, printed.end()) << "the page has:\n" << line << "\nbut got:\n" << finished.out;
    ++next;
  }
}

}  // namespace

Reader::Reader() {
  std::filesystem::create_directories(folder_);
  std::filesystem::create_directory_symlink(SOURCE_DIR "/examples", folder_ + "/examples");
}

void Reader::follow(const std::string& page_text) {
  for (const Block& block : blocks_in(page_text)) {
    const Words file = find_all(block.text, R"(^(?://|#) (\w+\.\w+)\n)");
    if (block.language == "console") {
      replay(block.text);
    } else if (block.language == "diff") {
      apply(block.text);
    } else if (!file.empty()) {
      saved_files_.push_back("ferry/" + file.front());
      write(saved_files_.back(), block.text);
    }
  }
}

Finished Reader::type(const std::string& command) {
  last_command_ = command;
  Finished finished = execute(
      "/bin/sh",
      {"-c", R"(PATH="$1:$PATH"; cd "$2"; eval "$3" 2>&1; status=$?; pwd >&2; exit $status)", "sh",
       path_of(""), folder_, command});
  folder_ = lines_of(finished.err).at(0);
  return finished;
}

void Reader::apply(const std::string& diff) const {
  std::string before = "\n";
  std::string after = "\n";
  for (const std::string& line : lines_of(diff)) {
    if (line.at(0) != '+') before += line.substr(1) + "\n";
    if (line.at(0) != '-') after += line.substr(1) + "\n";
  }
  for (const std::string& file : saved_files_) {
    std::string text = read(file);
    if (const std::size_t at = text.find(before); at != std::string::npos) {
      write(file, text.replace(at, before.size(), after));
      return;
    }
  }
  ADD_FAILURE() << "no file has these lines:" << before;
}

void Reader::replay(const std::string& console) {
  const Words lines = lines_of(std::regex_replace(console, std::regex(R"(\\\n)"), ""));
  const auto is_command = [](const std::string& line) { return line.starts_with("$ "); };
  for (auto line = lines.begin(); line != lines.end();) {
    SCOPED_TRACE(*line);
    ASSERT_TRUE(is_command(*line));
    const auto next = std::find_if(line + 1, lines.end(), is_command);
    expect_as_shown(type(line->substr(2)), {line + 1, next});
    line = next;
  }
}

}  // namespace test
