#include "compiler/steps.hpp"

#include <set>

#include "compiler/out_of_scope.hpp"
#include "core/fail.hpp"
#include "core/installation.hpp"
#include "core/text.hpp"
#include "source/unit.hpp"

namespace ferry::compiler {

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

void fail_step(const std::string& log, std::string_view failure) {
  if (const auto line = find_out_of_scope(log)) fail(Error::Kind::unsupported, *line);
  if (contains(log, "undefined reference to `main'"))
    fail(Error::Kind::compile, "the program has no main()");
  for (const std::string& line : split(log, '\n')) {
    // A line that quotes the source is indented.
    if (!line.starts_with(' ') && contains(line, "No space left on device"))
      fail(Error::Kind::system, line, "Make room there, or set TMPDIR to another folder.");
  }
  fail(Error::Kind::compile, fmt::format("{}:\n{}", failure, trim(log)));
}

std::string failure_of(const Translation& translation) {
  return translation.name + " does not compile";
}

void require_small_headers(const Words& headers, const std::filesystem::path& source) {
  for (const std::string& header : headers) {
    if (header != source && std::filesystem::file_size(header) > source::max_source_bytes)
      refuse_size(header, source::max_source_bytes);
  }
}

void require_flags_fit(const Translation& translation, Build build) {
  if (build == Build::checked && contains(join(translation.flags), "-fsanitize="))
    refuse("a checked build cannot have a sanitizer too", "Leave out -fsanitize.");
}

Words include_flags(const Translation& translation) {
  Words flags{"-isystem", sim_folder() / "include"};
  for (const std::string& dir : translation.include_dirs) flags.push_back("-I" + dir);
  return flags;
}

Words without_own_headers(const Words& headers, const std::filesystem::path& source) {
  // Symbolic links to the user's folders lie beside the source too, so compare real paths.
  const std::string own_folder = canonical(source.parent_path()) / "";
  std::set<std::string> users;
  for (const std::string& header : headers) {
    const std::string real = std::filesystem::canonical(header);
    if (!real.starts_with(own_folder) && !real.starts_with(sim_folder().string()))
      users.insert(real);
  }
  return {users.begin(), users.end()};
}

}  // namespace ferry::compiler
