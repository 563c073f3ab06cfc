#include "launch/parameter_names.hpp"

#include <algorithm>
#include <set>

#include "compiler/host_compiler.hpp"
#include "core/text.hpp"

namespace ferry::launch {
namespace {

std::vector<Range> split_at_commas(const Tokens& tokens, Range list) {
  std::vector<Range> items;
  for (std::size_t at = list.first; at < list.last; at = tokens.skip(at)) {
    if (tokens[at].is("<") && tokens[at - 1].is_word()) at = tokens.other_angle(at);
    if (!tokens[at].is(",")) continue;
    items.push_back({list.first, at});
    list.first = at + 1;
  }
  if (list.first < list.last) items.push_back(list);
  return items;
}

bool is_part_of_a_type(const source::Token& token) {
  return token.is_any({"const", "volatile", "__restrict__", "__restrict", "unsigned", "signed",
                       "char", "short", "int", "long", "float", "double", "bool", "struct",
                       "typename"});
}

std::string name_in(const Tokens& tokens, Range parameter) {
  std::size_t at = parameter.first;
  while (at < parameter.last && !tokens[at].is("=")) at = tokens.skip(at);
  at = std::min(at, parameter.last) - 1;
  while (at > parameter.first && tokens[at].is("]")) at = std::min(at, tokens[at].partner) - 1;
  // As in float (*rows)[16].
  if (tokens[at].is(")") && tokens[tokens[at].partner + 1].is("*")) --at;
  const bool follows_type = at > parameter.first && at < parameter.last &&
                            !tokens[at - 1].is_any({"::", "struct"}) &&
                            (at != parameter.first + 1 || !tokens[at - 1].is("const"));
  const bool is_name = follows_type && tokens[at].is_word() && !is_part_of_a_type(tokens[at]);
  return is_name ? std::string(tokens[at].text) : "";
}

void find_definitions(const Tokens& tokens, std::string_view name, std::size_t count,
                      std::set<Names>& found) {
  for (const KernelDefinition& kernel : find_kernels(tokens)) {
    if (kernel.name != name) continue;
    Names names = names_of(tokens, kernel);
    if (names.size() == count) found.insert(std::move(names));
  }
}

}  // namespace

std::vector<KernelDefinition> find_kernels(const Tokens& tokens) {
  std::vector<KernelDefinition> kernels;
  bool follows_keyword = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    follows_keyword |= tokens[at].is_any({"__global__", "FERRY_KERNEL", "__kernel", "kernel"});
    follows_keyword &= !tokens[at].is_any({";", "}", "{"});
    if (!follows_keyword || !tokens[at].is_word() || tokens[at].in_system_header) continue;
    const std::size_t open = tokens[at + 1].is("<") ? tokens.other_angle(at + 1) + 1 : at + 1;
    if (!tokens[open].is("(") || tokens[open].partner <= open) continue;
    const std::size_t body = tokens.skip(open) + (tokens[tokens.skip(open)].is("noexcept") ? 1 : 0);
    if (tokens[body].is("{"))
      kernels.push_back(
          {tokens[at].text, {open + 1, tokens[open].partner}, {body, tokens.skip(body)}});
  }
  return kernels;
}

Names names_of(const Tokens& tokens, const KernelDefinition& kernel) {
  Names names;
  for (const Range parameter : split_at_commas(tokens, kernel.parameters))
    names.push_back(name_in(tokens, parameter));
  return names;
}

std::string unqualified(std::string_view kernel) {
  const std::string_view qualified = kernel.substr(0, kernel.find('<'));
  return trim(qualified.substr(qualified.rfind(':') + 1));
}

std::optional<Names> parameter_names(const source::Unit& unit, std::string_view kernel,
                                     std::size_t count) {
  const std::string name = unqualified(kernel);
  std::set<Names> found;
  for (const std::string_view text : unit.texts())
    find_definitions(Tokens(text, Tokens::Stage::raw), name, count, found);
  if (found.size() == 1 && std::ranges::count(*found.begin(), "") == 0) return *found.begin();

  // Macros or an #if hide the answer. The host's preprocessor is slower, and may not be there.
  try {
    const TemporaryFolder scratch;
    const std::string text = compiler::HostCompiler().expand(
        {compiler::Translation::Language::cpp, compiler::Product::module, unit.name(),
         "#define __CUDACC__\n#include <cuda_runtime.h>\n" + unit.text(),
         unit.write_headers(scratch)},
        scratch.path() / "source");
    found.clear();
    find_definitions(Tokens(text, Tokens::Stage::preprocessed), name, count, found);
  } catch (const Error&) {
    // What the raw text gave will have to do.
  }
  return found.size() == 1 ? std::optional(*found.begin()) : std::nullopt;
}

}  // namespace ferry::launch
