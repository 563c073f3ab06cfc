#include "compiler/frontend/leniency.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/AttrSubjectMatchRules.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

#include <array>
#include <span>

#include "compiler/frontend/syntax.hpp"

namespace ferry::compiler {

thread_local SecondTry second_try;

namespace {

using namespace clang;

template <class... Attributes>
void copy_attributes(const Decl& from, Decl& to) {
  ((from.hasAttr<Attributes>() && !to.hasAttr<Attributes>()
        ? to.addAttr(from.getAttr<Attributes>()->clone(to.getASTContext()))
        : void()),
   ...);
}

bool have_one_signature(const FunctionDecl& a, const FunctionDecl& b) {
  const auto* const first = a.getType()->getAs<FunctionProtoType>();
  const auto* const second = b.getType()->getAs<FunctionProtoType>();
  return first && second &&
         !a.getDescribedFunctionTemplate() == !b.getDescribedFunctionTemplate() &&
         first->getMethodQuals() == second->getMethodQuals() &&
         std::ranges::equal(first->getParamTypes(), second->getParamTypes(),
                            ASTContext::hasSameUnqualifiedType);
}

/// To nvcc, declarations of one signature are one function, which is on every side that any of them
/// names. Clang would take them for overloads.
void merge_sides(FunctionDecl& later) {
  for (NamedDecl* const found :
       later.getDeclContext()->getRedeclContext()->lookup(later.getDeclName())) {
    FunctionDecl* const earlier = found->getAsFunction();
    if (!earlier || earlier == &later || !have_one_signature(*earlier, later)) continue;
    // Code that is written for clang may define each side by itself.
    if (names_a_side(later) && earlier->isDefined()) continue;
    if (later.hasAttr<CUDADeviceAttr>() && !names_a_side(*earlier))
      earlier->addAttr(CUDAHostAttr::Create(later.getASTContext()));
    copy_attributes<CUDAHostAttr, CUDADeviceAttr, CUDAGlobalAttr>(*earlier, later);
    for (FunctionDecl* const each : earlier->redecls())
      copy_attributes<CUDAHostAttr, CUDADeviceAttr, CUDAGlobalAttr>(later, *each);
  }
}

/// Under nvcc, a specialization runs on the sides of its template, whichever sides it names itself.
void take_templates_sides(FunctionDecl& specialization) {
  const auto found =
      specialization.getDeclContext()->getRedeclContext()->lookup(specialization.getDeclName());
  SmallVector<const FunctionDecl*> patterns;
  for (const NamedDecl* const each : found) {
    if (isa<FunctionTemplateDecl>(each)) patterns.push_back(each->getAsFunction());
  }
  if (patterns.size() == 1)
    copy_attributes<CUDAHostAttr, CUDADeviceAttr, CUDAGlobalAttr>(*patterns[0], specialization);
}

void adapt_function(FunctionDecl& function) {
  const bool is_users = !is_in_system_header(function);
  // In system headers, only C functions such as malloc are redeclared, so only they need merging.
  if (!is_users && !function.isInExternCContext()) return;
  merge_sides(function);
  const unsigned lists = function.getNumTemplateParameterLists();
  if (lists != 0 && function.getTemplateParameterList(lists - 1)->empty())
    take_templates_sides(function);
  if (!is_users || !function.hasAttr<CUDADeviceAttr>()) return;
  if (is_devices_alone(function)) {
    if (second_try.shows_device_functions)
      function.addAttr(CUDAHostAttr::CreateImplicit(function.getASTContext()));
  } else if (second_try.inlines_two_sided_functions) {
    function.setImplicitlyInline();
  }
}

/// nvcc runs no constructor on shared memory, and only warns about one. For an array, an attribute
/// tells clang the same. Any other object is disguised as a plain static variable until menders.cpp
/// makes it __shared__ again.
void adapt_shared(VarDecl& variable) {
  ASTContext& context = variable.getASTContext();
  const QualType type = variable.getType();
  if (type->isArrayType()) {
    variable.addAttr(LoaderUninitializedAttr::CreateImplicit(context));
  } else if ((type->isRecordType() || type->isDependentType()) && variable.isLocalVarDecl() &&
             context.getLangOpts().CUDAIsDevice && !is_in_system_header(variable)) {
    variable.dropAttr<CUDASharedAttr>();
    variable.setStorageClass(SC_Static);
    variable.addAttr(AnnotateAttr::CreateImplicit(context, shared_object_mark, nullptr, 0));
  }
}

EditedFile& edited(FileEntryRef file, StringRef text) {
  return second_try.edited_files.try_emplace(file.getName(), EditedFile{text.str()}).first->second;
}

/// Leaves a copy of the array's file without its `= {0}`, for the next try.
void blank_zero_initializer(const VarDecl& array) {
  static const llvm::Regex zeros(
      "^][[:space:]=]*[{][[:space:]{]*(0[.0]*[fF]?|false)?[[:space:]}]*[}]");
  const SourceManager& sources = array.getASTContext().getSourceManager();
  const auto [file, offset] =
      sources.getDecomposedLoc(array.getTypeSourceInfo()->getTypeLoc().getEndLoc());
  const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  SmallVector<StringRef> found;
  if (!entry || second_try.has_begun ||
      !zeros.match(sources.getBufferData(file).substr(offset), &found))
    return;
  std::string& text = edited(*entry, sources.getBufferData(file)).text;
  second_try.zeroes_locals = true;
  std::ranges::replace_if(
      std::span(text).subspan(offset + 1, found[0].size() - 1), [](char c) { return c != '\n'; },
      ' ');
}

/// Ferry's header puts this attribute on every declaration, by a pragma. It is the only way to see
/// a declaration before clang compares it with the earlier ones.
class AsUnderNvcc final : public ParsedAttrInfo {
 public:
  AsUnderNvcc() {
    static constexpr std::array spellings{
        Spelling{AttributeCommonInfo::AS_GNU, "ferry_as_under_nvcc"}};
    Spellings = spellings;
    IsSupportedByPragmaAttribute = 1;
  }

  void getPragmaAttributeMatchRules(
      llvm::SmallVectorImpl<std::pair<attr::SubjectMatchRule, bool>>& rules,
      const LangOptions&) const override {
    rules.append(
        {{attr::SubjectMatchRule_function, true}, {attr::SubjectMatchRule_variable, true}});
  }

  AttrHandling handleDeclAttribute(Sema&, Decl* declaration, const ParsedAttr&) const override {
    if (auto* const function = dyn_cast<FunctionDecl>(declaration)) adapt_function(*function);
    if (auto* const variable = dyn_cast<VarDecl>(declaration);
        variable && !variable->hasExternalStorage()) {
      if (variable->hasAttr<CUDASharedAttr>()) adapt_shared(*variable);
      if (variable->getType()->isVariableArrayType()) blank_zero_initializer(*variable);
    }
    return AttributeApplied;
  }
};

const ParsedAttrInfoRegistry::Add<AsUnderNvcc> registration("ferry_as_under_nvcc", "");

/// The parser adds its pragma handlers after any of Ferry's, so this replaces them once lexing
/// starts.
class UnrollRemover final : public PPCallbacks {
 public:
  explicit UnrollRemover(Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void FileChanged(SourceLocation, FileChangeReason, SrcMgr::CharacteristicKind, FileID) override {
    if (std::exchange(is_done_, true)) return;
    // Handlers are removed by name, as the parser will remove these.
    for (EmptyPragmaHandler& handler : handlers_) {
      preprocessor_.RemovePragmaHandler(&handler);
      preprocessor_.AddPragmaHandler(&handler);
    }
  }

  /// nvcc preprocesses twice, so it takes `#define UNROLL #pragma unroll`.
  void MacroDefined(const Token& name, const MacroDirective* definition) override {
    const ArrayRef<Token> body = definition->getMacroInfo()->tokens();
    if (body.size() >= 3 && body[0].is(tok::hash) &&
        preprocessor_.getSpelling(body[1]) == "pragma" &&
        preprocessor_.getSpelling(body[2]).ends_with("unroll"))
      preprocessor_.appendDefMacroDirective(name.getIdentifierInfo(),
                                            preprocessor_.AllocateMacroInfo(name.getLocation()));
  }

 private:
  Preprocessor& preprocessor_;
  std::array<EmptyPragmaHandler, 2> handlers_{EmptyPragmaHandler("unroll"),
                                              EmptyPragmaHandler("nounroll")};
  bool is_done_ = false;
};

/// In the text of an `asm`, nvcc passes on a % that starts a name, as in %laneid. Clang wants %%.
class PercentDoubler {
 public:
  explicit PercentDoubler(Preprocessor& preprocessor) : preprocessor_(&preprocessor) {}

  void operator()(const Token& token) {
    if (token.is(tok::kw_asm)) is_in_text_ = true;
    if (token.isOneOf(tok::colon, tok::coloncolon, tok::r_paren)) is_in_text_ = false;
    if (!is_in_text_ || !token.is(tok::string_literal)) return;
    const std::string spelling = preprocessor_->getSpelling(token);
    std::string doubled;
    for (std::size_t at = 0; at < spelling.size(); ++at) {
      doubled += spelling[at];
      if (spelling[at] != '%') continue;
      const char next = spelling[at + 1];
      if (next == '%' || next == '_' || llvm::isAlpha(next)) doubled += '%';
      if (next == '%') ++at;
    }
    if (doubled == spelling) return;
    // The watcher gets the very token that the parser reads next, so it can be changed in place.
    auto& same = const_cast<Token&>(token);
    preprocessor_->CreateString(doubled, same, token.getLocation(), token.getLocation());
    same.clearFlag(Token::NeedsCleaning);
  }

 private:
  Preprocessor* preprocessor_;
  bool is_in_text_ = false;
};

}  // namespace

void accept_names_in_ptx(Preprocessor& preprocessor) {
  preprocessor.setTokenWatcher(PercentDoubler(preprocessor));
}

std::string EditedFile::result() const {
  std::string whole = text;
  for (const std::size_t place : llvm::reverse(template_keywords)) whole.insert(place, "template ");
  return whole;
}

void find_missing_keyword(const Diagnostic& diagnostic) {
  if (second_try.has_begun ||
      !llvm::is_contained<unsigned>(
          {diag::err_ovl_unresolvable, diag::err_bound_member_function,
           diag::err_missing_dependent_template_keyword, diag::err_template_kw_missing},
          diagnostic.getID()))
    return;
  const SourceManager& sources = diagnostic.getSourceManager();
  const SourceLocation name =
      diagnostic.getNumRanges() != 0 ? diagnostic.getRange(0).getEnd() : diagnostic.getLocation();
  const auto [file, offset] = sources.getDecomposedSpellingLoc(name);
  const StringRef text = sources.getBufferData(file);
  static const llvm::Regex after("^[[:alnum:]_]+ *<");
  static const llvm::Regex before("(::|[.]|->) *$");
  const OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  if (entry && after.match(text.substr(offset, 256)) &&
      before.match(text.take_front(offset).take_back(8)))
    edited(*entry, text).template_keywords.insert(offset);
}

void soften_diagnostics(DiagnosticsEngine& diagnostics) {
  for (const char* const group :
       {"c++11-narrowing", "register", "reserved-user-defined-literal", "non-pod-varargs",
        "invalid-constexpr", "missing-template-arg-list-after-template-kw", "parentheses",
        "dynamic-exception-spec", "elaborated-enum-base", "vla-cxx-extension", "deprecated",
        "unknown-warning-option", "pragma-clang-attribute", "pass-failed", "cuda-compat",
        "invalid-source-encoding", "implicit-const-int-float-conversion", "pointer-to-int-cast"})
    diagnostics.setSeverityForGroup(diag::Flavor::WarningOrError, group, diag::Severity::Ignored);
}

void ignore_unroll_pragmas(Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<UnrollRemover>(preprocessor));
}

}  // namespace ferry::compiler
