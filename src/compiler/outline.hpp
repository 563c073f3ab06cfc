#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "source/tokens.hpp"

// The extent of each declaration that has one of CUDA's keywords. This is no parser: it follows
// brackets, and leaves meaning, and whatever it cannot follow, to the compiler.
namespace ferry::compiler {

using source::Token;
using source::Tokens;

/// The tokens [first, last).
struct Range {
  std::size_t first = 0;
  std::size_t last = 0;

  bool holds(std::size_t index) const { return first <= index && index < last; }
};

struct Declarator {
  Range name;
  std::size_t end;  ///< The comma or semicolon.
  bool has_initializer;
};

struct Declaration {
  Range whole;                        ///< With the closing brace or semicolon.
  Range head;                         ///< What comes before the name.
  Range name;                         ///< Of a function; empty for a lambda.
  std::optional<Range> parameters{};  ///< Of a function, within the brackets.
  std::optional<Range> body{};        ///< With the braces.
  std::vector<Declarator> variables{};
  bool is_kernel = false;
  bool is_for_device = false;
  bool is_for_host = false;
};

/// Whether this is __global__, __shared__ or another word that says where something lives.
bool is_space_keyword(const Token& token);

/// In the order of their first tokens. One may lie within another.
std::vector<Declaration> outline(const Tokens& tokens);

/// The first `word` in `range` outside any bracket.
std::optional<std::size_t> find(const Tokens& tokens, Range range, std::string_view word);

/// Where the name that ends at `last` starts, with its qualifiers and template arguments.
std::size_t start_of_name(const Tokens& tokens, std::size_t last);

/// The items of a list with commas, which may have template arguments.
std::vector<Range> split_at_commas(const Tokens& tokens, Range list);

/// For each token, whether it is in the body of a function.
std::vector<bool> within_functions(const Tokens& tokens);

}  // namespace ferry::compiler
