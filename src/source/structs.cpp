#include "source/structs.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/text.hpp"
#include "source/tokens.hpp"

namespace ferry::source {
namespace {

using Members = std::vector<StructDefinition::Member>;

std::string without_directives(std::string_view text) {
  std::string code;
  bool is_directive = false;
  for (const std::string& line : split(text, '\n')) {
    is_directive = is_directive || trim(line).starts_with('#');
    if (!is_directive) code += line + '\n';
    is_directive = is_directive && trim(line).ends_with('\\');
  }
  return code;
}

class StructFinder {
 public:
  StructFinder(std::string_view text, std::vector<StructDefinition>& found)
      : tokens_(text, Tokens::Stage::raw), found_(found) {}

  void search() {
    constexpr int most_namespaces = 16;
    search(0, tokens_.size(), "", most_namespaces);
  }

 private:
  // NOLINTNEXTLINE(misc-no-recursion): no deeper than `depth` allows.
  void search(std::size_t at, std::size_t end, const std::string& scope, int depth) {
    while (at < end) {
      const std::size_t stop = end_of_statement(at, end);
      const std::size_t brace = find(at, stop, "{");
      const bool is_namespace = find(at, brace, "namespace") < brace;
      if (brace < stop && (is_namespace || tokens_[brace - 1].kind == Token::Kind::literal)) {
        std::string inner = scope;
        for (std::size_t i = find(at, brace, "namespace") + 1; i < brace; ++i)
          inner += tokens_[i].text;
        if (depth > 0)
          search(brace + 1, tokens_[brace].partner,
                 inner == scope ? scope : inner + "::", depth - 1);
      } else if (find(at, brace, "template") == brace) {
        read_definition(at, brace, stop, scope);
      }
      at = stop + 1;
    }
  }

  /// Finds the token `text` outside any brackets. Returns `end` if there is none.
  std::size_t find(std::size_t at, std::size_t end, std::string_view text) const {
    while (at < end && !tokens_[at].is(text)) at = tokens_.skip(at);
    return std::min(at, end);
  }

  /// Returns the statement's semicolon, or the closing brace of a function or a namespace.
  std::size_t end_of_statement(std::size_t at, std::size_t end) const {
    for (bool has_type = false; at < end && !tokens_[at].is(";"); at = tokens_.skip(at)) {
      if (tokens_[at].is_any({"struct", "class", "union", "enum", "="})) has_type = true;
      if (!tokens_[at].is("{")) continue;
      const bool is_function =
          tokens_[at - 1].is_any({")", "const"}) && !is_attribute(tokens_[at - 1].partner - 1);
      if (is_function || !has_type) return tokens_[at].partner;
    }
    return std::min(at, end);
  }

  bool is_attribute(std::size_t at) const {
    return tokens_[at].is_any({"alignas", "__align__", "__attribute__"});
  }

  /// The names that these declarators declare, each with whether it has a star.
  Members declarators(std::size_t at, std::size_t end) const {
    Members names;
    bool has_star = false;
    for (; at < end; at = tokens_[at].is("<") ? tokens_.other_angle(at) + 1 : tokens_.skip(at)) {
      if (tokens_[at].is("=")) at = find(at, end, ",");
      if (tokens_[at].is_any({"*", ","})) has_star = tokens_[at].is("*");
      const bool is_last =
          at + 1 == end || tokens_[at + 1].is_any({",", "[", "=", "{"}) || is_attribute(at + 1);
      if (at < end && tokens_[at].is_word() && is_last && !is_attribute(at))
        names.push_back({std::string(tokens_[at].text), has_star});
    }
    return names;
  }

  const StructDefinition* known(std::string_view name) const {
    const auto is_named = [&](const StructDefinition& each) {
      return std::string_view(each.name).substr(each.name.rfind(':') + 1) == name;
    };
    const auto found = std::ranges::find_if(found_, is_named);
    return found == found_.end() ? nullptr : &*found;
  }

  static bool has_data(const Token& type) {
    return type.is_any({"FERRY_ARRAY", "ferry_array", "FERRY_SPAN", "FERRY_SHARED_PTR"});
  }

  bool holds_pointer(const Token& type) const {
    const StructDefinition* const own = type.is_word() ? known(type.text) : nullptr;
    return has_data(type) || type.is_any({"FERRY_POINTER", "FERRY_UNIQUE_PTR"}) ||
           (own && std::ranges::any_of(own->members, &StructDefinition::Member::holds_pointer));
  }

  Members read_members(std::size_t brace, bool is_public) const {
    Members members;
    for (std::size_t at = brace + 1, end = tokens_[brace].partner; at < end;) {
      if (tokens_[at].is_any({"public", "protected", "private"})) {
        is_public = tokens_[at].is("public");
        at += 2;
        continue;
      }
      const std::size_t stop = end_of_statement(at, end);
      const std::size_t first = std::exchange(at, stop + 1);
      const auto has = [&](std::string_view text) { return find(first, stop, text) < stop; };
      const bool is_type =
          tokens_[stop - 1].is("}") && tokens_[first].is_any({"struct", "class", "union", "enum"});
      const bool is_function = find(first, find(first, stop, "="), "(") < find(first, stop, "=") &&
                               !tokens_[first].text.starts_with("FERRY_") && !is_attribute(first);
      if (is_type || is_function ||
          std::ranges::any_of(std::array{":", "static", "typedef", "using", "friend", "operator"},
                              has))
        continue;
      bool type_holds = false;
      for (std::size_t i = first; i + 1 < stop; i = tokens_.skip(i))
        type_holds |= holds_pointer(tokens_[i]);
      const bool is_plain = !has("*") && !has("[");
      for (auto& declared : declarators(first + 1, stop + (tokens_[stop].is("}") ? 1 : 0))) {
        members.push_back({std::move(declared.name), declared.holds_pointer || type_holds,
                           is_public, is_plain && has_data(tokens_[first])});
      }
    }
    return members;
  }

  void read_definition(std::size_t at, std::size_t brace, std::size_t stop,
                       const std::string& scope) {
    const std::size_t key = std::min(find(at, brace, "struct"), find(at, brace, "class"));
    Members members;
    std::size_t rest = at;
    if (key < brace && brace < stop && tokens_[stop].is(";") && find(at, brace, "enum") == brace) {
      members = read_members(brace, tokens_[key].is("struct"));
      rest = tokens_.skip(brace);
      std::size_t tag = key + 1;
      while (is_attribute(tag)) tag = tokens_.skip(tag + 1);
      if (const std::string name = scope + std::string(tokens_[tag].text); tokens_[tag].is_word())
        found_.push_back({name, "struct " + name, members});
    } else if (const StructDefinition* const target =
                   known(tokens_[stop - 1 - (find(at, stop, "using") == stop)].text)) {
      members = target->members;
    }

    Members aliases;
    if (const std::size_t word = find(at, stop, "using"); word < stop && tokens_[word + 2].is("="))
      aliases = {{std::string(tokens_[word + 1].text)}};
    if (find(at, brace, "typedef") < brace) aliases = declarators(rest, stop);
    for (const auto& alias : aliases) {
      if (!alias.holds_pointer) found_.push_back({scope + alias.name, scope + alias.name, members});
    }
  }

  Tokens tokens_;
  std::vector<StructDefinition>& found_;
};

}  // namespace

std::vector<StructDefinition> find_structs(const Unit& unit) {
  std::vector<StructDefinition> found;
  // A header's structs are mostly members of those that come after it.
  std::vector<std::string_view> texts = unit.texts();
  std::ranges::reverse(texts);
  for (const std::string_view text : texts) {
    const std::string code = without_directives(text);
    StructFinder(code, found).search();
  }
  return found;
}

}  // namespace ferry::source
