#include "source/host_code.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <set>

#include "core/text.hpp"
#include "source/tokens.hpp"

namespace ferry::source {
namespace {

using WordSet = std::set<std::string_view>;

constexpr std::array<std::string_view, 7> device_marks{
    "__global__", "__device__",   "__constant__",  "__managed__",
    "__shared__", "FERRY_KERNEL", "FERRY_FUNCTION"};

/// Calls `visit` with each directive, over all its lines.
void for_each_directive(std::string_view text, auto visit) {
  const Tokens tokens(text, Tokens::Stage::raw);
  std::size_t end = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!tokens[i].is("#") || tokens.offset(i) < end) continue;
    end = tokens.offset(i);
    do end = std::min(text.find('\n', end + 1), text.size());
    while (end < text.size() &&
           text.substr(0, text.find_last_not_of("\r ", end - 1) + 1).ends_with('\\'));
    visit(text.substr(tokens.offset(i), end - tokens.offset(i)));
  }
}

WordSet words_of(const Tokens& tokens, std::size_t first, std::size_t last) {
  WordSet words;
  for (std::size_t i = first; i < last; ++i) {
    if (tokens[i].is_word()) words.insert(tokens[i].text);
  }
  return words;
}

bool has_device_mark(const WordSet& words) {
  return std::ranges::any_of(device_marks,
                             [&](std::string_view mark) { return words.contains(mark); });
}

bool is_attribute(const Token& token) {
  return token.is_any({"__launch_bounds__", "__cluster_dims__", "__maxnreg__", "__align__",
                       "__attribute__", "alignas", "decltype"});
}

/// A declaration outside any function or class.
struct Declaration {
  std::string* text;
  const Tokens* tokens;
  std::size_t first;
  std::size_t last;
  /// The name of a function, a class, or a macro that defines functions. It is empty for anything
  /// else, which is never blanked.
  std::string_view name{};
};

/// A namespace, or `extern "C"`.
bool opens_scope(const Tokens& tokens, std::size_t first, std::size_t brace) {
  return tokens[first].is("namespace") || tokens[first + 1].is("namespace") ||
         tokens[brace - 1].kind == Token::Kind::literal;
}

bool is_alias(const Tokens& tokens, std::size_t first, std::size_t last) {
  return tokens[first].is("using") && !tokens[first + 1].is("namespace") &&
         tokens[last - 1].is_word();
}

/// What the tokens of a declaration have shown, up to its body or its end.
struct Head {
  void note(const Tokens& tokens, std::size_t at) {
    const Token& token = tokens[at];
    if (token.is_any({"typedef", "using", "static_assert", "enum", "operator"}) ||
        (token.is("=") && !tokens[at - 1].is("operator")))
      is_data = true;
    if (!function.empty()) return;
    if (token.is_any({"struct", "class"})) type = tokens[at + 1].text;
    if (token.is("(") && tokens[at - 1].is_word() && !is_attribute(tokens[at - 1]))
      function = tokens[at - 1].text;
  }

  std::string_view function;
  std::string_view type;
  bool is_data = false;
};

class HostCode {
 public:
  explicit HostCode(const std::vector<std::string*>& texts) {
    for (const std::string* const text : texts) {
      std::string& code = copies_.emplace_back(*text);
      for_each_directive(copies_.emplace_back(*text), [&](std::string_view directive) {
        note_macro(directive);
        std::fill_n(code.begin() + (directive.data() - copies_.back().data()), directive.size(),
                    ' ');
      });
      tokens_.emplace_back(code, Tokens::Stage::raw);
    }
    for (std::size_t i = 0; i < texts.size(); ++i) {
      for (std::size_t at = 0; at < tokens_[i].size();)
        at = read_declaration(*texts[i], tokens_[i], at);
    }
  }

  /// Returns the end of the text if it has no kernel.
  std::size_t end_of_last_kernel(const std::string& text) const {
    std::size_t end = text.size();
    for (const Declaration& each : declarations_) {
      if (each.text == &text && expanded(each).contains("__global__"))
        end = each.tokens->offset(each.last - 1);
    }
    return end;
  }

  void blank_all_but(std::string_view wanted) {
    const Tokens tokens(wanted, Tokens::Stage::raw);
    WordSet mentioned = words_of(tokens, 0, tokens.size());
    const auto stays = [&](const Declaration& each) {
      const WordSet words = expanded(each);
      // A macro may make its functions' names, and with no kernel named, any may be wanted.
      const bool may_be_wanted = function_macros_.contains(each.name) || wanted.empty();
      const bool is_needed = each.name.empty() || mentioned.contains(each.name) ||
                             (may_be_wanted && has_device_mark(words));
      if (is_needed) mentioned.insert(words.begin(), words.end());
      return is_needed;
    };
    while (std::erase_if(declarations_, stays) != 0) {
    }
    for (const Declaration& each : declarations_) {
      for (std::size_t i = each.first; i < each.last; ++i) {
        const auto start = each.text->begin() + static_cast<std::ptrdiff_t>(each.tokens->offset(i));
        std::replace_if(
            start, start + std::ssize((*each.tokens)[i].text), [](char c) { return c != '\n'; },
            ' ');
      }
    }
  }

 private:
  void note_macro(std::string_view directive) {
    const Tokens tokens(directive, Tokens::Stage::raw);
    if (!tokens[1].is("define")) return;
    macros_[tokens[2].text].merge(words_of(tokens, 3, tokens.size()));
    const auto body = std::ranges::find(tokens, "{", &Token::text);
    // The first ) ends the macro's own parameters.
    if (body != tokens.end() && body[-1].is(")") &&
        body - tokens.begin() != static_cast<std::ptrdiff_t>(tokens.skip(3)))
      function_macros_.insert(tokens[2].text);
  }

  /// Returns the declaration's words, and all that its macros may expand to.
  WordSet expanded(const Declaration& declaration) const {
    WordSet words = words_of(*declaration.tokens, declaration.first, declaration.last);
    for (std::vector pending(words.begin(), words.end()); !pending.empty();) {
      const auto macro = macros_.find(pending.back());
      pending.pop_back();
      if (macro == macros_.end()) continue;
      for (const std::string_view word : macro->second) {
        if (words.insert(word).second) pending.push_back(word);
      }
    }
    return words;
  }

  /// Reads the declaration at `first`, and returns where the next one starts.
  std::size_t read_declaration(std::string& text, const Tokens& tokens, std::size_t first) {
    Head head;
    const auto add = [&](std::size_t last, std::string_view name) {
      declarations_.push_back(
          {&text, &tokens, first, std::min(last, tokens.size()), head.is_data ? "" : name});
      return last;
    };
    if (tokens[first].is_any({"}", ";"})) return first + 1;
    if (function_macros_.contains(tokens[first].text) && tokens[first + 1].is("("))
      return add(tokens.skip(first + 1), tokens[first].text);
    std::size_t at = first;
    for (; at < tokens.size() && !tokens[at].is(";"); at = tokens.skip(at)) {
      if (tokens[at].is("template")) at = tokens.other_angle(at + 1);
      head.note(tokens, at);
      if (!tokens[at].is("{")) continue;
      if (opens_scope(tokens, first, at)) return at + 1;
      if (tokens[tokens.skip(at)].is(";") && !head.type.empty() && head.function.empty())
        return add(tokens.skip(at) + 1, head.type);
      if (tokens[at - 1].is_any({")", "const", "noexcept"}) ||
          (!head.function.empty() && head.type.empty()))
        return add(tokens.skip(at), head.function);
    }
    // A prototype or an alias may name types that are gone.
    if (is_alias(tokens, first, at)) {
      head = {};
      return add(at + 1, tokens[tokens[first + 2].is("=") ? first + 1 : at - 1].text);
    }
    return add(at + 1,
               tokens[at - 1].is(")") && !macros_.contains(head.function) ? head.function : "");
  }

  std::deque<std::string> copies_;
  std::deque<Tokens> tokens_;  // The tokens of each text, without its directives.
  std::map<std::string_view, WordSet> macros_;
  WordSet function_macros_;
  std::vector<Declaration> declarations_;
};

}  // namespace

std::size_t blank_host_code(const std::vector<std::string*>& texts, std::string_view wanted) {
  HostCode code(texts);
  const std::size_t end = code.end_of_last_kernel(*texts.front());
  code.blank_all_but(wanted);
  return end;
}

bool is_librarys_header(std::string_view name) {
  constexpr std::array starts{
      "torch/", "ATen/",  "c10/",    "pybind11/",  "nanobind/",   "Python.h", "numpy/", "mpi.h",
      "gtest/", "gmock/", "catch2/", "benchmark/", "boost/",      "opencv2/", "GL/",    "GLFW/",
      "cublas", "cudnn",  "cufft",   "curand",     "cusolver",    "cusparse", "nccl",   "npp",
      "nvml",   "nvrtc",  "nvtx",    "nvToolsExt", "tensorflow/", "NvInfer"};
  return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

}  // namespace ferry::source
