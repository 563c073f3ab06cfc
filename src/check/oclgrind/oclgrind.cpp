#include "check/oclgrind/oclgrind.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/arithmetic.hpp"
#include "core/fail.hpp"
#include "core/files.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "source/encoding.hpp"
#include "source/tokens.hpp"

namespace ferry::check {
namespace fs = std::filesystem;
namespace {

using source::Token;
using source::Tokens;

constexpr std::size_t max_kernel_files = 64;
constexpr std::size_t max_kernel_file_bytes = 4 * mib;
constexpr std::size_t max_folder_entries = 10'000;
constexpr std::size_t max_quoted_bytes = 200;

/// Text that a program may hand to the OpenCL compiler: a file, or adjacent string literals.
struct KernelText {
  std::string text{};
  std::map<std::size_t, unsigned>
      /// Maps an offset in `text` to the line of the file that the text comes from, starting there.
      lines{};

  void add(char character, unsigned line) {
    if (lines.empty() || lines.rbegin()->second != line) lines.emplace(text.size(), line);
    text += character;
  }
  unsigned line_at(std::size_t offset) const {
    return std::prev(lines.upper_bound(offset))->second;
  }
};

void add_verbatim(KernelText& to, std::string_view text, unsigned line) {
  for (const char character : text) {
    to.add(character, line);
    if (character == '\n') ++line;
  }
}

void add_unescaped(KernelText& to, std::string_view text, unsigned line) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\' || at + 1 == text.size()) {
      to.add(text[at], line);
      continue;
    }
    switch (const char escaped = text[++at]) {
      case '\n': ++line; break;
      case 'n': to.add('\n', line); break;
      case 'r': to.add('\r', line); break;
      case 't': to.add('\t', line); break;
      default: to.add(escaped, line);
    }
  }
}

std::string_view between(std::string_view text, char opening, char closing) {
  const std::size_t first = text.find(opening);
  const std::size_t last = text.rfind(closing);
  if (last == std::string_view::npos || first >= last) return {};
  return text.substr(first + 1, last - first - 1);
}

std::vector<KernelText> strings_in(std::string_view host_source) {
  std::vector<KernelText> strings;
  bool follows_string = false;
  for (const Token& token : Tokens(host_source, Tokens::Stage::raw)) {
    const bool is_string = token.kind == Token::Kind::literal && token.text.ends_with('"');
    if (is_string && !follows_string) strings.emplace_back();
    follows_string = is_string;
    if (!is_string) continue;
    const auto line = static_cast<unsigned>(token.line);
    if (token.text.substr(0, token.text.find('"')).ends_with('R')) {
      add_verbatim(strings.back(), between(token.text, '(', ')'), line);
    } else {
      add_unescaped(strings.back(), between(token.text, '"', '"'), line);
    }
  }
  return strings;
}

std::vector<KernelText> kernel_texts_in(const SourceFile& file) {
  if (!file.name.ends_with(".cl")) return strings_in(file.text);
  std::vector<KernelText> whole(1);
  add_verbatim(whole.front(), file.text, 1);
  return whole;
}

/// Calls `visit(number, offset, line)` for each line of the text.
void for_each_line(std::string_view text, const auto& visit) {
  unsigned number = 1;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    visit(number++, start, text.substr(start, end - start));
    start = end + 1;
  }
}

Place place_in(const SourceFile& file, unsigned line) {
  Place place{file.name, line};
  for_each_line(file.text, [&](unsigned number, std::size_t, std::string_view text) {
    if (number == line) place.source = trim(text);
  });
  return place;
}

/// The program may have changed the encoding on the way to Oclgrind, so only ASCII is compared.
std::string ascii_start(std::string_view line) {
  const auto is_ascii = [](char character) { return static_cast<unsigned char>(character) < 128; };
  return trim({line.begin(), std::ranges::find_if_not(line, is_ascii)});
}

struct Match {
  const SourceFile* file;
  unsigned line;
  int likeness;
};

std::vector<Match> lines_like(const QuotedLine& quoted, std::string_view kernel,
                              const std::vector<SourceFile>& sources) {
  std::vector<Match> matches;
  const std::string wanted = ascii_start(quoted.text);
  if (wanted.empty()) return matches;
  for (const SourceFile& file : sources) {
    for (const KernelText& text : kernel_texts_in(file)) {
      const int has_kernel = contains(text.text, kernel) ? 1 : 0;
      for_each_line(text.text, [&](unsigned number, std::size_t start, std::string_view line) {
        if (ascii_start(line) != wanted) return;
        // Literals with no \n make one long line, in which the column tells them apart.
        const std::size_t column = std::clamp<std::size_t>(quoted.column, 1, line.size());
        matches.push_back({&file, text.line_at(start + column - 1),
                           (number == quoted.line ? 2 : 0) + has_kernel});
      });
    }
  }
  return matches;
}

/// Returns the folder's .cl files sorted, so that every run chooses the same ones.
std::set<fs::path> kernel_files_in(const fs::path& folder) {
  std::set<fs::path> files;
  std::error_code error;
  fs::directory_iterator entry(folder.empty() ? "." : folder, error);
  for (std::size_t seen = 0; seen < max_folder_entries && !error && entry != end(entry); ++seen) {
    if (entry->path().extension() == ".cl") files.insert(folder / entry->path().filename());
    entry.increment(error);
  }
  return files;
}

std::vector<fs::path> kernel_paths_near(const std::vector<SourceFile>& host_sources) {
  std::vector<fs::path> paths;
  std::set<fs::path> folders{fs::path()};
  for (const SourceFile& host : host_sources) {
    const fs::path folder = fs::path(host.name).parent_path();
    folders.insert(folder);
    for (const KernelText& string : strings_in(host.text)) {
      if (string.text.ends_with(".cl"))
        paths.insert(paths.end(), {string.text, folder / string.text});
    }
  }
  for (const fs::path& folder : folders)
    std::ranges::copy(kernel_files_in(folder), std::back_inserter(paths));
  return paths;
}

}  // namespace

std::vector<SourceFile> kernel_files_near(const std::vector<SourceFile>& host_sources) {
  std::vector<SourceFile> files;
  std::set<fs::path> seen;
  for (const fs::path& path : kernel_paths_near(host_sources)) {
    std::error_code error;
    if (!fs::is_regular_file(path, error) || !seen.insert(fs::canonical(path, error)).second)
      continue;
    try {
      std::string text = source::decode(read_file(path, max_kernel_file_bytes), path.native());
      files.push_back({path, std::move(text)});
    } catch (const Error&) {
      continue;
    }
    if (files.size() == max_kernel_files) break;
  }
  return files;
}

std::vector<std::string> oclgrind_command() {
  const std::string oclgrind = find_program("oclgrind");
  if (oclgrind.empty()) {
    fail(Error::Kind::unavailable, "OpenCL programs are checked by oclgrind, which is not on PATH",
         "Install it: on Debian and Ubuntu, the package is oclgrind.");
  }
  std::vector<std::string> command{oclgrind, "--check-api", "--data-races", "--uniform-writes",
                                   "--uninitialized"};
  // The optimiser removes faulty accesses, and threads would change the order of the reports.
  command.insert(command.end(), {"--build-options", "-cl-opt-disable", "--num-threads", "1"});
  // Each repeat counts as an error, so under the default of 1000 one fault hides all later ones.
  command.insert(command.end(), {"--max-errors", "100000"});
  // GPUs have up to twice Oclgrind's default of 32 KiB.
  command.insert(command.end(), {"--local-mem-size", std::to_string(64 * kib)});
  return command;
}

Place find_kernel_line(const QuotedLine& quoted, std::string_view kernel,
                       const std::vector<SourceFile>& sources) {
  if (quoted.file.empty()) return {};
  if (quoted.file != "input.cl") {
    // For an included file, Oclgrind quotes the main file's line of that number, so ignore the
    // quote.
    const fs::path name = fs::path(quoted.file).lexically_normal();
    const auto file = std::ranges::find_if(
        sources, [&](const SourceFile& source) { return is_same_file(source.name, name); });
    return file == sources.end() ? Place{name, quoted.line} : place_in(*file, quoted.line);
  }
  const std::vector<Match> matches = lines_like(quoted, kernel, sources);
  const auto best = std::ranges::max_element(matches, {}, &Match::likeness);
  // A match at another line number, as when the program prepends text, is trusted only if it is
  // unique.
  if (best != matches.end() &&
      (best->likeness >= 2 || std::ranges::count(matches, best->likeness, &Match::likeness) == 1)) {
    return place_in(*best->file, best->line);
  }
  return {std::string(quoted.file), quoted.line,
          ascii_start(quoted.text.substr(0, max_quoted_bytes))};
}

}  // namespace ferry::check
