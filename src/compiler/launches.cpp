#include "compiler/launches.hpp"

#include <fmt/core.h>

namespace ferry::compiler {
namespace {

/// Spaces may part the three, as some editors' formatters leave them.
bool is_triple(const Tokens& tokens, std::size_t at, std::string_view symbol) {
  return tokens[at].is(symbol) && tokens[at + 1].is(symbol) && tokens[at + 2].is(symbol);
}

/// The first > of the >>> that comes just before the arguments.
std::optional<std::size_t> find_closing(const Tokens& tokens, std::size_t at) {
  for (; at < tokens.size() && !tokens[at].is_any({";", ")", "]", "}"}); at = tokens.skip(at)) {
    if (is_triple(tokens, at, ">") && tokens[at + 3].is("(")) return at;
    if (is_triple(tokens, at, "<")) break;
  }
  return {};
}

/// Whether a bracket after this token calls or indexes it.
bool ends_operand(const Tokens& tokens, std::size_t at) {
  const Token& token = tokens[at];
  if (token.is(")"))
    return !tokens[token.partner - 1].is_any({"if", "while", "for", "switch", "constexpr"});
  if (token.is(">")) return tokens.other_angle(at) != at;
  return token.is("]") || (token.is_word() && !token.is_any({"return", "else", "do"}));
}

/// Where the expression that ends at `last` starts: a name, with any members, calls and indices.
std::size_t start_of_callee(const Tokens& tokens, std::size_t last) {
  while (last < tokens.size()) {
    const bool is_bracket = tokens[last].is_any({")", "]"});
    std::size_t first = is_bracket ? tokens[last].partner : start_of_name(tokens, last);
    if (tokens[first - 1].is("template")) --first;
    if (is_bracket && ends_operand(tokens, first - 1)) {
      last = first - 1;
    } else if (tokens[first - 1].is_any({".", "->"})) {
      last = first - 2;
    } else {
      return first;
    }
  }
  return 0;
}

}  // namespace

void rewrite_launches(const Tokens& tokens, Edits& edits) {
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    if (!is_triple(tokens, at, "<") || tokens[at - 1].is("operator")) continue;
    const std::optional<std::size_t> closing = find_closing(tokens, at + 3);
    if (!closing) continue;
    edits.before(start_of_callee(tokens, at - 1),
                 fmt::format("(::ferry_sim::Configure({}), ", tokens.spell(at + 3, *closing)));
    edits.erase({at, *closing + 3});
    edits.after(tokens[*closing + 3].partner, ")");
    at = *closing + 3;
  }
}

}  // namespace ferry::compiler
