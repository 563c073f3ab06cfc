#include "backends/cuda/signatures.hpp"

#include <cxxabi.h>

#include <array>
#include <charconv>
#include <cstdlib>
#include <memory>

#include "core/embedded.hpp"
#include "core/fail.hpp"
#include "core/text.hpp"
#include "source/directives.hpp"

namespace ferry::embedded {
extern const EmbeddedFile probe_cu;
}

namespace ferry::backend::cuda {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::string demangle(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;  // An extern "C" kernel `f` is not a float.
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return text ? text.get() : symbol;
}

/// "void (anonymous namespace)::scale<float>(float*)" gives "scale<float>".
std::string source_name(std::string text) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = text.find(anonymous)) != npos;) text.erase(at, anonymous.size());
  if (text.starts_with("void ")) text.erase(0, text.find(' ') + 1);
  int depth = 0;
  for (std::size_t i = text.size(); text.ends_with(')') && i-- > 0;) {
    if (text[i] == ')') ++depth;
    if (text[i] == '(' && --depth == 0) return text.substr(0, i);
  }
  return text;
}

Parameter read_parameter(std::string_view type_name, std::string_view facts) {
  std::array<std::size_t, 5> numbers{};
  for (std::size_t& number : numbers) {
    facts.remove_prefix(std::min(facts.find_first_of("0123456789"), facts.size()));
    const auto [end, error] = std::from_chars(facts.begin(), facts.end(), number);
    if (error != std::errc()) fail(Error::Kind::system, "NVRTC's answer to the probe is cut short");
    facts = {end, facts.end()};
  }
  const auto [role, is_const, kind, size, alignment] = numbers;
  return {.role = static_cast<Parameter::Role>(role),
          .type_name = std::string(type_name),
          .type = {static_cast<ElementType::Kind>(kind), size},
          .alignment = alignment,
          .is_const = is_const != 0};
}

}  // namespace

std::string probe_source() {
  return source::line_directive("<ferry probe>").append(embedded::probe_cu.text);
}

std::string probe_expression(std::string_view name) {
  return fmt::format("ferry_probe::ferry_signature<decltype(ferry_probe::ferry_describe({}))>",
                     name);
}

std::vector<Parameter> read_probe(const std::string& symbol) {
  constexpr std::string_view opening = "ferry_probe::Parameter<";
  constexpr std::string_view marker = ", ferry_probe::End";
  const std::string text = demangle(symbol);
  if (text == symbol) fail(Error::Kind::system, "cannot read NVRTC's answer to the probe: " + text);
  std::vector<Parameter> parameters;
  for (std::string_view rest = text; contains(rest, opening);) {
    rest.remove_prefix(rest.find(opening) + opening.size());
    const std::size_t end = std::min(rest.find(marker), rest.size());
    parameters.push_back(read_parameter(rest.substr(0, end), rest.substr(end)));
  }
  return parameters;
}

std::vector<Entry> find_entries(std::string_view ptx) {
  constexpr std::string_view directive = ".entry ";
  std::vector<Entry> entries;
  for (const std::string& line : split(ptx, '\n')) {
    const std::size_t at = line.find(directive);
    if (at == npos || !line.starts_with('.') || contains(line, "\"")) continue;
    const std::size_t start = at + directive.size();
    const std::string symbol = trim(line.substr(start, line.find('(') - start));
    if (!contains(symbol, "ferry_probe"))
      entries.push_back({source_name(demangle(symbol)), symbol});
  }
  return entries;
}

}  // namespace ferry::backend::cuda
