#include "backends/cuda/variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "source/tokens.hpp"

namespace ferry::backend::cuda {
namespace {

/// Returns the name that a line such as `.visible .global .align 4 .b8 table[8] = {1};` defines, or
/// an empty string. Variables that the compiler makes, such as strings and virtual tables, are
/// ignored, since each module keeps its own.
std::string variable_defined_in(const std::string& line) {
  const std::string head = line.substr(0, line.find_first_of("[=;"));
  const std::vector<std::string> words = split(head, ' ');
  if (!line.starts_with('.') || std::ranges::count(words, ".global") == 0 ||
      contains(head, ".extern"))
    return "";
  const std::string& name = words.back();
  return name.starts_with('$') || name.starts_with("__") || name.starts_with("_ZTV") ? "" : name;
}

using Addresses = std::map<std::string, std::uint64_t, std::less<>>;

/// Substitutes addresses in an initialiser, as in `.global .u64 last = generic(count);`.
std::string with_initial_addresses(const std::string& line, const Addresses& addresses) {
  const source::Tokens tokens(line, source::Tokens::Stage::raw);
  std::string result;
  std::size_t done = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const auto found = addresses.find(tokens[i].text);
    if (found == addresses.end() || tokens.offset(i) < line.find('=')) continue;
    // An address in global memory is a generic one already.
    const bool is_converted = tokens[i - 2].is("generic");
    result.append(line, done, tokens.offset(is_converted ? i - 2 : i) - done);
    result += fmt::format("{:#x}", found->second);
    done = is_converted ? tokens.offset(i + 1) + 1 : tokens.offset(i) + tokens[i].text.size();
  }
  return result.append(line, done);
}

/// A load or a store cannot take a number as its address. So an instruction that names a variable
/// goes into a scope of its own, where a register has that name.
std::string with_address_registers(const std::string& line, const Addresses& addresses) {
  const source::Tokens tokens(line, source::Tokens::Stage::raw);
  std::string registers;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const auto found = addresses.find(tokens[i].text);
    // Elsewhere the same word may be an instruction's, as in add.s32.
    if (found != addresses.end() && tokens[i - 1].is_any({",", "["}))
      registers += fmt::format(".reg .b64 {0}; mov.b64 {0}, {1:#x}; ", found->first, found->second);
  }
  return registers.empty() ? line : fmt::format("{{ {}{}\n}}", registers, line);
}

}  // namespace

bool has_variables(std::string_view ptx) {
  return std::ranges::any_of(
      split(ptx, '\n'), [](const std::string& line) { return !variable_defined_in(line).empty(); });
}

std::optional<std::string> with_variables_at(std::string_view ptx, const AddressOf& address_of) {
  Addresses addresses;
  std::string result;
  // PTX defines a variable before its first use.
  for (const std::string& line : split(ptx, '\n')) {
    const std::string name = variable_defined_in(line);
    if (const auto address = name.empty() ? std::nullopt : address_of(name)) {
      addresses[name] = *address;
    } else if (line.starts_with('.')) {
      result += with_initial_addresses(line, addresses) + "\n";
    } else {
      result += with_address_registers(line, addresses) + "\n";
    }
  }
  return addresses.empty() ? std::nullopt : std::optional(result);
}

bool lower_version(std::string& ptx) {
  const std::size_t start = ptx.find("\n.version ");
  if (start == npos) return false;
  char& minor = ptx[ptx.find('\n', start + 1) - 1];
  if (minor <= '0' || minor > '9') return false;
  --minor;
  return true;
}

}  // namespace ferry::backend::cuda
