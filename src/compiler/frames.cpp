#include "compiler/frames.hpp"

#include <fmt/core.h>

namespace ferry::compiler {
namespace {

bool any_token(Range range, auto is_wanted) {
  for (std::size_t at = range.first; at < range.last; ++at) {
    if (is_wanted(at)) return true;
  }
  return false;
}

/// The semicolon before a for loop's increment. A loop over a range has none.
std::optional<std::size_t> second_semicolon(const Tokens& tokens, Range head) {
  const std::optional<std::size_t> first = find(tokens, head, ";");
  return first ? find(tokens, {*first + 1, head.last}, ";") : first;
}

/// Makes the loop at `at` call `count` after each round. False if there is no such loop there.
bool count_rounds(const Tokens& tokens, std::size_t at, const std::string& count, Edits& edits) {
  const std::size_t close = tokens[at + 1].partner;
  if (tokens[at].is("do") && tokens[close + 1].is("while")) {
    edits.after(close + 2, count + ", ");
    return true;
  }
  if (!tokens[at + 1].is("(") || close <= at + 1) return false;
  if (tokens[at].is("while") &&
      !(tokens[at - 1].is("}") && tokens[tokens[at - 1].partner - 1].is("do"))) {
    edits.replace(at, "for");
    edits.after(at + 1, "; ");
    edits.before(close, "; " + count);
    return true;
  }
  const auto semicolon =
      tokens[at].is("for") ? second_semicolon(tokens, {at + 2, close}) : std::nullopt;
  if (semicolon) edits.after(*semicolon, *semicolon + 1 == close ? count : count + ", ");
  return semicolon.has_value();
}

}  // namespace

void add_frames(const Tokens& tokens, const Declaration& function, Range body, Edits& edits) {
  // No constant expression can have a frame, and only braces tell which while ends a do.
  const auto is_obstacle = [&](std::size_t at) {
    return (tokens[at].is("constexpr") && at < body.first) ||
           (tokens[at].is("do") && !tokens[at + 1].is("{"));
  };
  if (any_token(function.whole, is_obstacle)) return;
  if (!function.is_kernel &&
      any_token(function.whole, [&](std::size_t at) { return tokens[at].is("volatile"); })) {
    edits.after(
        body.first,
        fmt::format(" const ::ferry_sim::Framed ferry_call({}, __builtin_return_address(0));",
                    body.first));
  }
  for (std::size_t at = body.first; at < body.last; ++at) {
    if (!tokens[at].is_any({"for", "while", "do"}) ||
        !count_rounds(tokens, at, fmt::format("ferry_loop_{}.count()", at), edits))
      continue;
    // A switch makes a scope with no brace to close. A pragma has to stay next to its loop.
    std::size_t before = at - 1;
    while (tokens[before].kind == Token::Kind::directive) --before;
    edits.after(before,
                fmt::format(" switch (::ferry_sim::Framed ferry_loop_{0}{{{0}}}) default: ", at));
  }
}

}  // namespace ferry::compiler
