#include "compiler/rewrite.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compiler/frames.hpp"
#include "compiler/launches.hpp"
#include "core/text.hpp"

namespace ferry::compiler {
namespace {

bool is_restrict(const Token& token) { return token.is_any({"__restrict__", "__restrict"}); }
bool is_asm(const Token& token) { return token.is_any({"asm", "__asm", "__asm__"}); }

class Rewriter {
 public:
  Rewriter(std::string_view text, Product product, Build build)
      : tokens_(text, Tokens::Stage::preprocessed), product_(product), build_(build) {}

  Rewritten run() {
    erase_keywords();
    const std::vector<Declaration> declarations = outline(tokens_);
    for (const Declaration& declaration : declarations) rewrite(declaration);
    rewrite_launches(tokens_, edits_);
    const bool needs_hooks = uses_volatile();
    for (std::size_t done = 0; const Declaration& function : declarations) {
      if (!needs_hooks || !function.is_for_device || !function.body || function.body->first < done)
        continue;
      add_frames(tokens_, function, *function.body, edits_);
      done = function.body->last;
    }
    return {edits_.result(), kernel_names_, needs_hooks, assembly_places_};
  }

 private:
  std::string spell(Range range) const { return tokens_.spell(range.first, range.last); }
  bool has(const Declaration& declaration, std::string_view word) const {
    return find(tokens_, declaration.head, word).has_value();
  }

  void erase_keywords() {
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      const Token& token = tokens_[at];
      if (is_space_keyword(token)) edits_.erase(at);
      if (token.is("__launch_bounds__")) edits_.erase({at, tokens_.skip(at + 1)});
      if (token.is("__noinline__") && !tokens_[at - 1].is_any({"(", ",", "::"})) {
        edits_.replace(at, "__attribute__((noinline))");
      }
    }
  }

  void rewrite(const Declaration& declaration) {
    if (declaration.is_for_device) {
      for (std::size_t at = declaration.whole.first; at < declaration.whole.last; ++at) {
        // Other threads do change what it points to, on the far side of a barrier.
        if (is_restrict(tokens_[at])) edits_.erase(at);
        device_code_has_volatile_ |= is_volatile_type(at);
        if (is_asm(tokens_[at])) assembly_places_.push_back(tokens_[at].place());
      }
    }
    if (declaration.is_kernel && declaration.parameters && declaration.body)
      rewrite_kernel(declaration, *declaration.parameters, *declaration.body);
    if (declaration.variables.empty()) return;
    if (!has(declaration, "__shared__")) return register_variables(declaration);
    has(declaration, "extern") ? rewrite_dynamic_shared(declaration)
                               : rewrite_static_shared(declaration);
  }

  void rewrite_kernel(const Declaration& kernel, Range parameters, Range body) {
    std::vector<std::string> types;
    std::string captures = "=";
    for (Range parameter : split_at_commas(tokens_, parameters)) {
      parameter.last = find(tokens_, parameter, "=").value_or(parameter.last);
      types.push_back(spell(parameter));
      captures += capture(parameter);
    }
    const auto bounds = find(tokens_, {kernel.head.first, body.first}, "__launch_bounds__");
    edits_.after(
        body.first,
        fmt::format(
            " struct ferry_tag : ::ferry_sim::Traits<void({}), ::ferry_sim::first_bound{}> {{}};"
            " if (::ferry_sim::is_asked<ferry_tag>()) return;{}"
            " ::ferry_sim::launch<ferry_tag>([{}]({}) mutable {{ {{",
            join(types), bounds ? spell({*bounds + 1, tokens_.skip(*bounds + 1)}) : "(0)",
            keep_function_names(body), captures, index_parameters(kernel, body)));
    edits_.before(body.last - 1, "} });");
    kernel_body_ = body;

    const std::size_t last = tokens_.other_angle(kernel.name.last - 1);
    kernel_names_.emplace_back(tokens_[tokens_[last].is("<") ? last - 1 : last].text);
    const bool is_plain = !has(kernel, "template") && kernel.name.last - kernel.name.first == 1;
    if (product_ == Product::module && is_plain) {
      edits_.after(
          body.last - 1,
          fmt::format(
              " static const ::ferry_sim::Listed ferry_listed_{}(static_cast<void (*)({})>({}));",
              body.first, join(types), spell(kernel.name)));
    }
  }

  /// A pointer is screened and a reference stays one. The default capture copies the rest.
  std::string capture(Range parameter) const {
    std::size_t name = parameter.last - 1;
    while (name > parameter.first && tokens_[name].is("]")) name = tokens_[name].partner - 1;
    const auto is_qualifier = [&](std::size_t at) {
      return tokens_[at].is_any({"const", "volatile"}) || is_restrict(tokens_[at]);
    };
    if (name <= parameter.first || !tokens_[name].is_word() || is_qualifier(name)) return {};
    std::size_t before = name - 1;
    while (before > parameter.first && is_qualifier(before)) --before;
    if (tokens_[before].is("&")) return fmt::format(", &{}", tokens_[name].text);
    const bool is_array = name != parameter.last - 1 && !is_qualifier(before) &&
                          !tokens_[name].is_any({"char", "short", "int", "long", "double"}) &&
                          !tokens_[before].is_any({"::", "struct"});
    if (!tokens_[before].is("*") && !is_array) return {};
    return fmt::format(", {0} = ::ferry_sim::screen({0}, \"{0}\")", tokens_[name].text);
  }

  /// Named, these hide the variables, and are faster. They cannot be where they would hide a
  /// parameter too, or where a lambda or a local class may need the variables.
  std::string_view index_parameters(const Declaration& kernel, Range body) const {
    for (std::size_t at = kernel.whole.first; at < body.last; ++at) {
      const Token& token = tokens_[at];
      const bool may_start_function =
          token.is_any({"struct", "class", "union"}) ||
          (token.is("]") && (tokens_[at + 1].is_any({"(", "{"}) || tokens_[at + 1].is_word()));
      if (at < body.first ? token.is_any({"threadIdx", "blockIdx", "blockDim", "gridDim"})
                          : may_start_function)
        return "::uint3, ::uint3, ::dim3, ::dim3, ::ferry_sim::Barrier";
    }
    return "[[maybe_unused]] const ::uint3 threadIdx, [[maybe_unused]] const ::uint3 blockIdx, "
           "[[maybe_unused]] const ::dim3 blockDim, [[maybe_unused]] const ::dim3 gridDim, "
           "[[maybe_unused]] const ::ferry_sim::Barrier __syncthreads";
  }

  /// In the lambda these would name its operator, so the body gets the stub's.
  std::string keep_function_names(Range body) {
    std::string definitions;
    for (std::size_t at = body.first; at < body.last; ++at) {
      if (!tokens_[at].is_any({"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"})) continue;
      const std::string alias = fmt::format("ferry_name_{}", at);
      definitions += fmt::format(" static const auto& {} = {};", alias, tokens_[at].text);
      edits_.replace(at, alias);
    }
    return definitions;
  }

  /// A worker runs one block at a time, so what a block shares is local to the worker's thread.
  void make_thread_local(const Declaration& declaration) {
    for (const std::string_view word : {"static", "extern"}) {
      if (const auto at = find(tokens_, declaration.head, word)) edits_.erase(*at);
    }
    add_specifiers(declaration, "static thread_local __attribute__((aligned(16), unused)) ");
  }

  void add_specifiers(const Declaration& declaration, std::string_view specifiers) {
    // Standard attributes have to stay in front.
    std::size_t at = declaration.head.first;
    if (tokens_[at].is("template")) at = tokens_.other_angle(at + 1) + 1;
    while (is_space_keyword(tokens_[at]) || tokens_[at].kind == Token::Kind::literal ||
           tokens_[at].is_any({"static", "extern", "alignas", "(", "["}))
      at = tokens_.skip(at);
    edits_.before(at, specifiers);
  }

  /// Makes the variable a reference to what function<its type>(arguments) gives.
  void bind(const Declarator& variable, std::string_view function, std::string_view arguments) {
    edits_.before(variable.name.first, "(&");
    edits_.after(variable.name.last - 1, ")");
    edits_.before(variable.end, fmt::format(" = ::ferry_sim::{}<decltype({})>({})", function,
                                            spell(variable.name), arguments));
  }

  void rewrite_dynamic_shared(const Declaration& declaration) {
    // An extern declaration may be repeated, but what it becomes may not.
    std::size_t scope = declaration.whole.first;
    while (scope > 0 && !tokens_[scope - 1].is("{"))
      scope = std::min(scope - 1, tokens_[scope - 1].partner);
    if (!dynamic_arrays_.emplace(scope, spell(declaration.variables[0].name)).second)
      return edits_.erase(declaration.whole);
    make_thread_local(declaration);
    for (const Declarator& variable : declaration.variables) bind(variable, "dynamic_shared", "");
  }

  void rewrite_static_shared(const Declaration& declaration) {
    make_thread_local(declaration);
    if (has(declaration, "template")) return;
    for (const Declarator& variable : declaration.variables) {
      const std::string name = spell(variable.name);
      if (build_ == Build::checked && !variable.has_initializer)
        bind(variable, "spaced_shared", fmt::format("\"{}\"", name));
      std::string checks = fmt::format(
          " static_assert(sizeof {} <= ::ferry_sim::max_static_shared_bytes, \"static shared "
          "memory is limited to 48 KiB\");",
          name);
      if (kernel_body_.holds(variable.end)) {
        checks += fmt::format(" (void)&::ferry_sim::shared_is_counted<ferry_tag, sizeof {}, {}>;",
                              name, variable.end - kernel_body_.first);
      }
      edits_.after(declaration.whole.last - 1, checks);
    }
  }

  /// Keeps one variable from running into the next. A const array would get no hooks.
  void expose_to_checks(const Declaration& declaration) {
    add_specifiers(declaration, "__attribute__((aligned(65536))) ");
    const std::string name = spell(declaration.variables[0].name);
    if (has(declaration, "extern")) extern_variables_.insert(name);
    const auto qualifier = find(tokens_, declaration.head, "const");
    const bool are_arrays = std::ranges::all_of(
        declaration.variables,
        [&](const Declarator& variable) { return tokens_[variable.name.last].is("["); });
    if (!qualifier || !are_arrays || has(declaration, "*") || has(declaration, "template")) return;
    edits_.replace(*qualifier,
                   has(declaration, "static") || extern_variables_.contains(name) ? " " : "static");
  }

  void register_variables(const Declaration& declaration) {
    if (has(declaration, "constexpr") || has(declaration, "typedef")) return;
    if (build_ == Build::checked) expose_to_checks(declaration);
    if (product_ != Product::program) return;
    for (const Declarator& variable : declaration.variables) {
      if (has(declaration, "extern") && !variable.has_initializer) continue;
      // A template's instances cannot be listed here. No address tells the runtime as much.
      const std::string extent =
          has(declaration, "template")
              ? "nullptr, 0"
              : fmt::format("__builtin_addressof({0}), sizeof {0}", spell(variable.name));
      edits_.after(declaration.whole.last - 1,
                   fmt::format(" static const ::ferry_sim::Variable ferry_variable_{}({}, {});",
                               variable.end, extent, has(declaration, "__managed__")));
    }
  }

  bool is_volatile_type(std::size_t at) const {
    return tokens_[at].is("volatile") && !tokens_[at].in_system_header && !is_asm(tokens_[at - 1]);
  }

  /// Outside functions it may be in a type or a variable that device code uses.
  bool uses_volatile() const {
    const std::vector<bool> within = within_functions(tokens_);
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      if (is_volatile_type(at) && !within[at]) return true;
    }
    return device_code_has_volatile_;
  }

  const Tokens tokens_;
  const Product product_;
  const Build build_;
  Edits edits_{tokens_};
  Range kernel_body_;
  std::set<std::pair<std::size_t, std::string>> dynamic_arrays_;
  std::set<std::string> extern_variables_;
  std::vector<std::string> kernel_names_;
  std::vector<std::string> assembly_places_;
  bool device_code_has_volatile_ = false;
};

}  // namespace

Rewritten rewrite(std::string_view preprocessed, Product product, Build build) {
  return Rewriter(preprocessed, product, build).run();
}

}  // namespace ferry::compiler
