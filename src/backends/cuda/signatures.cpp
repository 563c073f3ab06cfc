#include "backends/cuda/signatures.hpp"

#include <algorithm>

#include "backends/cuda/probe.hpp"
#include "core/embedded.hpp"
#include "core/fail.hpp"
#include "core/symbols.hpp"
#include "core/text.hpp"
#include "source/directives.hpp"

namespace ferry::embedded {
extern const EmbeddedFile probe_h;
}

namespace ferry::backend::cuda {

std::string probe_source() {
  return source::line_directive("<ferry probe>").append(embedded::probe_h.text);
}

std::string probe_expression(std::string_view name) {
  return fmt::format("ferry_probe::ferry_signature<decltype(ferry_probe::ferry_describe({}))>",
                     name);
}

std::vector<Parameter> parameters_in(const std::string& symbol) {
  const std::string answer = demangle(symbol);
  if (answer == symbol)
    fail(Error::Kind::system, "cannot read NVRTC's answer to the probe: " + symbol);
  return read_probe(answer);
}

std::vector<Entry> find_entries(std::string_view ptx) {
  constexpr std::string_view directive = ".entry ";
  std::vector<Entry> entries;
  for (const std::string& line : split(ptx, '\n')) {
    const std::size_t at = line.find(directive);
    if (at == std::string::npos || !line.starts_with('.') || contains(line, "\"")) continue;
    const std::size_t start = at + directive.size();
    const std::string symbol = trim(line.substr(start, line.find('(') - start));
    if (!contains(symbol, "ferry_probe"))
      entries.push_back({function_name(demangle(symbol)), symbol});
  }
  return entries;
}

std::vector<std::string> names_to_probe(const std::vector<Entry>& entries,
                                        const std::vector<Signature>& known) {
  std::vector<std::string> names;
  for (const Entry& entry : entries) {
    if (std::ranges::count(entries, entry.name, &Entry::name) == 1 &&
        std::ranges::count(known, entry.symbol, &Signature::symbol) == 0) {
      names.push_back(entry.name);
    }
  }
  return names;
}

std::vector<std::string> options_for(const Source& source, const std::string& target) {
  std::vector<std::string> options = source.flags;
  const auto is_given = [&](std::string_view brief, std::string_view full) {
    return std::ranges::any_of(source.flags, [&](const std::string& flag) {
      return flag.starts_with(brief) || flag.starts_with(full);
    });
  };
  if (!is_given("-arch", "--gpu-architecture")) options.push_back("-arch=" + target);
  if (!is_given("-std", "--std")) options.emplace_back("-std=c++17");
  for (const std::string& dir : source.include_dirs) options.push_back("-I" + dir);
  return options;
}

}  // namespace ferry::backend::cuda
