#pragma once

#include <map>
#include <string>

#include "compiler/outline.hpp"

namespace ferry::compiler {

/// Changes to tokens, which leave all between them, and so the lines, as it is.
class Edits {
 public:
  explicit Edits(const Tokens& tokens) : tokens_(tokens) {}

  void before(std::size_t token, std::string_view text) { edits_[token].before += text; }
  void after(std::size_t token, std::string_view text) { edits_[token].after += text; }
  void replace(std::size_t token, std::string text) { edits_[token].replacement = std::move(text); }
  void erase(Range range) {
    for (std::size_t token = range.first; token < range.last; ++token) replace(token, " ");
  }
  void erase(std::size_t token) { erase({token, token + 1}); }

  std::string result() const {
    std::string text;
    std::size_t done = 0;
    for (const auto& [index, edit] : edits_) {
      if (index >= tokens_.size()) break;
      const std::string_view token = tokens_[index].text;
      text.append(tokens_.text().substr(done, tokens_.offset(index) - done));
      text.append(edit.before)
          .append(edit.replacement.empty() ? token : edit.replacement)
          .append(edit.after);
      done = tokens_.offset(index) + token.size();
    }
    return text.append(tokens_.text().substr(done));
  }

 private:
  struct Edit {
    std::string before;
    std::string replacement;
    std::string after;
  };

  const Tokens& tokens_;
  std::map<std::size_t, Edit> edits_;
};

}  // namespace ferry::compiler
