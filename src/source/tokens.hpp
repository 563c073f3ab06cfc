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
  std::size_t partner = 0;  ///< Of a bracket. Any other token, and an unmatched one, is its own.

  bool is(std::string_view spelling) const { return text == spelling; }
  bool is_any(std::initializer_list<std::string_view> spellings) const;
  bool is_word() const { return kind == Kind::word; }
};

/// C++ text as tokens, with no comments. Any text will do: what is left open ends with its line, or
/// with the text. A symbol is one character, but for ::, -> and ... . The text must outlive this.
class Tokens {
 public:
  /// Preprocessed text has its line markers applied, and any other directive as one token.
  enum class Stage { raw, preprocessed };

  Tokens(std::string_view text, Stage stage);

  std::string_view text() const { return text_; }
  std::size_t size() const { return tokens_.size(); }
  auto begin() const { return tokens_.begin(); }
  auto end() const { return tokens_.end(); }
  /// Past either end, which an index that wraps below zero is too, an empty token.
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
