#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::source {

struct Token {
  enum class Kind { word, number, literal, symbol, directive, end };

  Kind kind = Kind::end;
  std::string_view text{};
  std::size_t line = 0;
  bool in_system_header = false;
  /// The index of the matching bracket. Any other token, or an unmatched bracket, has its own
  /// index.
  std::size_t partner = 0;

  bool is(std::string_view spelling) const { return text == spelling; }
  bool is_any(std::initializer_list<std::string_view> spellings) const;
  bool is_word() const { return kind == Kind::word; }
};

/// C++ text as tokens, with no comments. Any text is accepted: an unterminated literal or comment
/// ends with its line or with the text. A symbol is one character, except for `::`, `->` and `...`.
/// The text must outlive this object.
class Tokens {
 public:
  /// Preprocessed text has its line markers applied, and any other directive as one token.
  enum class Stage { raw, preprocessed };

  Tokens(std::string_view text, Stage stage);

  std::string_view text() const { return text_; }
  std::size_t size() const { return tokens_.size(); }
  auto begin() const { return tokens_.begin(); }
  auto end() const { return tokens_.end(); }
  /// Returns an empty token for an index out of range, including one that has wrapped below zero.
  const Token& operator[](std::size_t index) const {
    return index < size() ? tokens_[index] : none_;
  }

  /// Where the token starts in the text.
  std::size_t offset(std::size_t index) const;
  /// The token after this one, or after its partner if it opens a bracket.
  std::size_t skip(std::size_t index) const;
  /// The other end of the template arguments that this < or > belongs to, else `index`.
  std::size_t other_angle(std::size_t index) const;

 private:
  void pair_brackets();

  std::string_view text_;
  std::vector<Token> tokens_;
  Token none_;
};

}  // namespace ferry::source
