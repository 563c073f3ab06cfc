#include "compiler/frontend/leniency.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Basic/AttrSubjectMatchRules.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>

#include <array>

namespace ferry::compiler {

thread_local bool makes_two_sided_functions_inline = false;

namespace {

using namespace clang;

bool is_in_system_header(const Decl& declaration) {
  return declaration.getASTContext().getSourceManager().isInSystemHeader(declaration.getLocation());
}

bool names_a_side(const FunctionDecl& function) {
  return function.hasAttr<CUDAHostAttr>() || function.hasAttr<CUDADeviceAttr>() ||
         function.hasAttr<CUDAGlobalAttr>();
}

template <class... Attributes>
void copy_attributes(const Decl& from, Decl& to) {
  ((from.hasAttr<Attributes>() && !to.hasAttr<Attributes>()
        ? to.addAttr(Attributes::Create(to.getASTContext()))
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
    if (auto* const function = dyn_cast<FunctionDecl>(declaration); function) {
      // The system's own headers declare only C functions again, such as malloc.
      if (is_in_system_header(*function) && !function->isInExternCContext())
        return AttributeApplied;
      merge_sides(*function);
      if (makes_two_sided_functions_inline && !is_in_system_header(*function) &&
          function->hasAttr<CUDAHostAttr>() && function->hasAttr<CUDADeviceAttr>())
        function->setImplicitlyInline();
    } else if (auto* const variable = dyn_cast<VarDecl>(declaration)) {
      // nvcc runs no constructor on shared memory, and only warns of that.
      if (variable->hasAttr<CUDASharedAttr>() && variable->getType()->isArrayType() &&
          !variable->hasExternalStorage())
        variable->addAttr(LoaderUninitializedAttr::CreateImplicit(variable->getASTContext()));
    }
    return AttributeApplied;
  }
};

const ParsedAttrInfoRegistry::Add<AsUnderNvcc> registration("ferry_as_under_nvcc", "");

/// The parser adds its handlers after any of Ferry's, so they are replaced once it starts to read.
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

 private:
  Preprocessor& preprocessor_;
  std::array<EmptyPragmaHandler, 2> handlers_{EmptyPragmaHandler("unroll"),
                                              EmptyPragmaHandler("nounroll")};
  bool is_done_ = false;
};

class ShiftMender final : public ASTConsumer, DynamicRecursiveASTVisitor {
 public:
  ShiftMender() { ShouldVisitImplicitCode = true; }

  void Initialize(ASTContext& context) override { context_ = &context; }

  // Each instance of a template comes here too.
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* const declaration : group) {
      if (!is_in_system_header(*declaration)) TraverseDecl(declaration);
    }
    return true;
  }

 private:
  bool VisitBinaryOperator(BinaryOperator* shift) override {
    if (!shift->isShiftOp() || shift->isInstantiationDependent() ||
        !shift->getType()->isIntegerType())
      return true;
    const std::optional<llvm::APSInt> count = shift->getRHS()->getIntegerConstantExpr(*context_);
    const unsigned width = context_->getIntWidth(shift->getType());
    if (!count || count->zextOrTrunc(32).ult(width) || shift->getLHS()->HasSideEffects(*context_))
      return true;
    const auto literal = [&](unsigned value) {
      return IntegerLiteral::Create(*context_, llvm::APInt(width, value), shift->getType(),
                                    shift->getOperatorLoc());
    };
    const bool keeps_sign = shift->getOpcode() == BO_Shr && shift->getType()->isSignedIntegerType();
    if (!keeps_sign) shift->setLHS(literal(0));
    shift->setRHS(literal(keeps_sign ? width - 1 : 0));
    ++mended_;
    return true;
  }

  bool TraverseVarDecl(VarDecl* variable) override {
    const unsigned before = mended_;
    DynamicRecursiveASTVisitor::TraverseVarDecl(variable);
    // Clang may have worked out a constant's value already.
    if (EvaluatedStmt* const known = variable->getEvaluatedStmt(); known && mended_ != before)
      known->WasEvaluated = false;
    return true;
  }

  ASTContext* context_ = nullptr;
  unsigned mended_ = 0;
};

class DeviceBodySkipper final : public ASTConsumer {
 public:
  bool shouldSkipFunctionBody(Decl* declaration) override {
    const FunctionDecl* const function = declaration->getAsFunction();
    return function && names_a_side(*function) && !function->hasAttr<CUDAHostAttr>();
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* const declaration : group) restore_kernels(*declaration);
    return true;
  }

 private:
  /// A kernel needs some body, in order to get its stub.
  // NOLINTNEXTLINE(misc-no-recursion): as deep as namespaces and classes nest.
  static void restore_kernels(Decl& declaration) {
    auto* const function = dyn_cast<FunctionDecl>(&declaration);
    if (function && function->hasSkippedBody() && function->hasAttr<CUDAGlobalAttr>()) {
      function->setHasSkippedBody(false);
      function->setBody(CompoundStmt::Create(function->getASTContext(), {}, {},
                                             function->getLocation(), function->getLocation()));
    } else if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(declaration)) {
      for (Decl* const inner : cast<DeclContext>(declaration).decls()) restore_kernels(*inner);
    }
  }
};

}  // namespace

void soften_diagnostics(DiagnosticsEngine& diagnostics) {
  for (const char* const group :
       {"c++11-narrowing", "register", "reserved-user-defined-literal", "non-pod-varargs",
        "invalid-constexpr", "missing-template-arg-list-after-template-kw", "parentheses",
        "dynamic-exception-spec", "elaborated-enum-base", "vla-cxx-extension", "deprecated",
        "unknown-warning-option", "pragma-clang-attribute", "pass-failed", "cuda-compat",
        "invalid-source-encoding", "implicit-const-int-float-conversion"})
    diagnostics.setSeverityForGroup(diag::Flavor::WarningOrError, group, diag::Severity::Ignored);
}

void ignore_unroll_pragmas(Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<UnrollRemover>(preprocessor));
}

std::unique_ptr<ASTConsumer> make_shift_mender() { return std::make_unique<ShiftMender>(); }
std::unique_ptr<ASTConsumer> make_device_body_skipper() {
  return std::make_unique<DeviceBodySkipper>();
}

}  // namespace ferry::compiler
