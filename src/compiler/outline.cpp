#include "compiler/outline.hpp"

#include <algorithm>

namespace ferry::compiler {
namespace {

/// Whether a bracket after this word is neither a declarator nor a list of parameters.
bool takes_operand(const Token& token) {
  return token.is_any({"__attribute__", "__attribute", "__launch_bounds__", "__declspec", "alignas",
                       "decltype", "__decltype", "typeof", "__typeof__", "noexcept", "requires",
                       "__asm__", "asm"});
}

bool opens_attribute(const Tokens& tokens, std::size_t at) {
  return tokens[at].is("[") && tokens[at + 1].is("[");
}

/// The next token outside any bracket or template argument list.
std::size_t step(const Tokens& tokens, std::size_t at) {
  if (takes_operand(tokens[at]) && tokens[at + 1].is("(")) return tokens.skip(at + 1);
  return tokens[at].is("<") && tokens[at - 1].is_word() ? tokens.other_angle(at) + 1
                                                        : tokens.skip(at);
}

/// Where the lambda starts that the keyword at `at` belongs to.
std::optional<std::size_t> start_of_lambda(const Tokens& tokens, std::size_t at) {
  --at;
  if (tokens[at].is("mutable")) --at;
  if (tokens[at].is(")")) at = tokens[at].partner - 1;
  if (!tokens[at].is("]") || opens_attribute(tokens, tokens[at].partner)) return {};
  return tokens[at].partner;
}

std::size_t start_of_declaration(const Tokens& tokens, std::size_t at) {
  while (at > 0) {
    const Token& before = tokens[at - 1];
    if (before.is_any({";", "{", "}", ":", "(", "["}) || before.kind == Token::Kind::directive)
      break;
    at = std::min(at - 1, before.partner);
  }
  return at;
}

/// Finds the body, or the semicolon, of a function whose parameters end before `at`.
void read_function_tail(const Tokens& tokens, std::size_t at, Declaration& declaration) {
  bool in_initializers = false;
  for (; at < tokens.size() && !tokens[at].is_any({";", ")", "]", "}"}); at = step(tokens, at)) {
    in_initializers |= tokens[at].is(":");
    if (!tokens[at].is("{") || (in_initializers && !tokens[at - 1].is_any({")", "}", "..."})))
      continue;
    if (tokens[at].partner > at) declaration.body = {at, tokens.skip(at)};
    at = tokens[at].partner;
    break;
  }
  declaration.whole.last = at + 1;
}

void read_function(const Tokens& tokens, std::size_t name, std::size_t bracket,
                   Declaration& declaration) {
  declaration.head.last = name;
  declaration.name = {name, bracket};
  declaration.parameters = {bracket + 1, std::max(tokens[bracket].partner, bracket + 1)};
  read_function_tail(tokens, tokens.skip(bracket), declaration);
}

bool opens_pointer_declarator(const Tokens& tokens, std::size_t at) {
  return tokens[at].is("(") && tokens[at + 1].is_any({"*", "&"});
}

/// The first token that is past the first declarator's name, or that wraps it.
std::size_t end_of_first_name(const Tokens& tokens, std::size_t at) {
  int words_since_struct = 2;
  for (; at < tokens.size(); at = step(tokens, at)) {
    const Token& token = tokens[at];
    const bool defines_type = token.is("{") && words_since_struct < 2;
    if (!defines_type && !opens_attribute(tokens, at) &&
        token.is_any({"(", "[", "{", "=", ",", ";", ")", "}", "operator"}))
      break;
    if (token.is_word() && !takes_operand(token)) ++words_since_struct;
    if (token.is_any({"struct", "union", "class", "enum"})) words_since_struct = 0;
    if (defines_type) words_since_struct = 2;
  }
  return at;
}

/// The last word in `range` that could be a name, with its qualifiers.
std::optional<Range> last_name(const Tokens& tokens, Range range) {
  std::optional<Range> name;
  for (std::size_t at = range.first; at < range.last; at = step(tokens, at)) {
    if (tokens[at].is_word() && !takes_operand(tokens[at]) && !is_space_keyword(tokens[at])) {
      name = {start_of_name(tokens, at), at + 1};
    }
  }
  return name;
}

void read_variables(const Tokens& tokens, std::size_t from, Declaration& declaration) {
  std::size_t end = from;
  while (end < tokens.size() && !tokens[end].is_any({";", ")", "]", "}"})) end = tokens.skip(end);
  declaration.whole.last = end + 1;
  if (!tokens[end].is(";")) return;
  for (const Range item : split_at_commas(tokens, {from, end})) {
    Range before{item.first, end_of_first_name(tokens, item.first)};
    if (opens_pointer_declarator(tokens, before.last)) {
      before = {before.last + 1, end_of_first_name(tokens, before.last + 1)};
    }
    if (const std::optional<Range> name = last_name(tokens, before)) {
      declaration.variables.push_back({*name, item.last, find(tokens, item, "=").has_value()});
    }
  }
  if (!declaration.variables.empty()) declaration.head.last = declaration.variables[0].name.first;
}

Declaration read_declaration(const Tokens& tokens, std::size_t keyword) {
  const std::optional<std::size_t> lambda = start_of_lambda(tokens, keyword);
  const std::size_t first = lambda ? *lambda : start_of_declaration(tokens, keyword);
  Declaration declaration{.whole = {first, keyword + 1}, .head = {first, keyword + 1}, .name = {}};
  const std::size_t stop = end_of_first_name(tokens, keyword);
  const Token::Kind inside = tokens[stop + 1].kind;
  if (lambda) {
    declaration.head.last = stop;
    read_function_tail(tokens, keyword, declaration);
  } else if (tokens[stop].is("operator")) {
    const auto bracket =
        find(tokens, {tokens.skip(stop + 1), std::min(stop + 64, tokens.size())}, "(");
    if (bracket) read_function(tokens, stop, *bracket, declaration);
  } else if (tokens[stop].is("(") && !opens_pointer_declarator(tokens, stop) &&
             inside != Token::Kind::number && inside != Token::Kind::literal &&
             !tokens[stop + 1].is("-")) {
    read_function(tokens, start_of_name(tokens, stop - 1), stop, declaration);
  } else {
    read_variables(tokens, keyword, declaration);
  }
  declaration.is_kernel = declaration.parameters && find(tokens, declaration.head, "__global__");
  declaration.is_for_device = declaration.is_kernel || find(tokens, declaration.head, "__device__");
  declaration.is_for_host = find(tokens, declaration.head, "__host__").has_value();
  return declaration;
}

}  // namespace

bool is_space_keyword(const Token& token) {
  return token.text.starts_with("__") &&
         token.is_any(
             {"__global__", "__device__", "__host__", "__shared__", "__constant__", "__managed__"});
}

std::vector<Declaration> outline(const Tokens& tokens) {
  std::vector<Declaration> declarations;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!is_space_keyword(tokens[at])) continue;
    declarations.push_back(read_declaration(tokens, at));
    at = std::max(at + 1, declarations.back().head.last) - 1;
  }
  return declarations;
}

std::optional<std::size_t> find(const Tokens& tokens, Range range, std::string_view word) {
  for (std::size_t at = range.first; at < range.last; at = tokens.skip(at)) {
    if (tokens[at].is(word)) return at;
  }
  return {};
}

std::size_t start_of_name(const Tokens& tokens, std::size_t last) {
  while (last < tokens.size()) {
    if (const std::size_t open = tokens.other_angle(last); open < last)
      last = std::max<std::size_t>(open, 1) - 1;
    if (tokens[last - 1].is("template") && tokens[last - 2].is("::")) --last;
    if (!tokens[last - 1].is("::")) return last;
    const Token& scope = tokens[last - 2];
    const bool is_qualifier =
        scope.is(">") || (scope.is_word() && !scope.is_any({"return", "else", "do", "void"}));
    if (!is_qualifier) return last - 1;
    last -= 2;
  }
  return 0;
}

std::vector<Range> split_at_commas(const Tokens& tokens, Range list) {
  std::vector<Range> items;
  for (std::size_t at = list.first; at < list.last; at = step(tokens, at)) {
    if (!tokens[at].is(",")) continue;
    items.push_back({list.first, at});
    list.first = at + 1;
  }
  if (list.first < list.last) items.push_back(list);
  return items;
}

std::vector<bool> within_functions(const Tokens& tokens) {
  std::vector<bool> within(tokens.size());
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens[at].is("{")) continue;
    const Token& before = tokens[at - 1];
    const bool follows_parameters =
        before.is(")") && !tokens[before.partner - 1].is_any({"__attribute__", "alignas"});
    if (!follows_parameters && !before.is_any({"const", "noexcept", "override", "try"})) continue;
    for (const std::size_t end = tokens[at].partner; at < end; ++at) within[at] = true;
  }
  return within;
}

}  // namespace ferry::compiler
