// A call becomes a PseudoObjectExpr, which is clang's way to name values and then use them:
//
//   f(a(), b())    let y = b(), x = a() in f(x, y)
#include "compiler/frontend/argument_order.hpp"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>

#include "compiler/frontend/syntax.hpp"

namespace ferry::compiler {
namespace {

using namespace clang;
using Expressions = SmallVector<Expr*>;

/// Returns a copy of the call with other arguments. `old` is left alone, as other trees may share
/// it.
Expr* with_arguments(ASTContext& context, Expr& old, const Expressions& arguments) {
  const QualType type = old.getType();
  if (const auto* const made = dyn_cast<CXXConstructExpr>(&old)) {
    return CXXConstructExpr::Create(context, type, made->getLocation(), made->getConstructor(),
                                    false, arguments, made->hadMultipleCandidates(), false, false,
                                    made->requiresZeroInitialization(), made->getConstructionKind(),
                                    made->getParenOrBraceRange());
  }
  auto& call = cast<CallExpr>(old);
  if (auto* const launch = dyn_cast<CUDAKernelCallExpr>(&call)) {
    return CUDAKernelCallExpr::Create(context, call.getCallee(), launch->getConfig(), arguments,
                                      type, call.getValueKind(), call.getRParenLoc(),
                                      call.getFPFeatures());
  }
  return CallExpr::Create(context, call.getCallee(), arguments, type, call.getValueKind(),
                          call.getRParenLoc(), call.getFPFeatures());
}

/// Returns the arguments whose order of evaluation is unspecified. Returns none if C++ or CUDA
/// fixes the order, as for braces, or requires something else to be evaluated first.
Expressions free_arguments_of(const ASTContext& context, Expr& expression) {
  if (auto* const made = dyn_cast<CXXConstructExpr>(&expression))
    return made->isListInitialization() || made->getType()->isArrayType()
               ? Expressions()
               : Expressions(made->arguments());
  auto* const call = dyn_cast<CallExpr>(&expression);
  if (!call || isa<CXXOperatorCallExpr, CXXMemberCallExpr>(call) ||
      call->getCallee()->HasSideEffects(context))
    return {};
  const unsigned builtin = call->getBuiltinCallee();
  if (builtin != 0 && !context.BuiltinInfo.isPredefinedLibFunction(builtin)) return {};
  // A launch's configuration comes first, and may read the `i` of an argument `i++`.
  const auto surely_writes = [&](const Expr* each) { return each->HasSideEffects(context, false); };
  if (isa<CUDAKernelCallExpr>(call) && llvm::any_of(call->arguments(), surely_writes)) return {};
  return Expressions(call->arguments());
}

Expr* reversed(ASTContext& context, Expr& expression) {
  Expressions arguments = free_arguments_of(context, expression);
  if (llvm::none_of(arguments, [&](const Expr* each) { return each->HasSideEffects(context); }))
    return &expression;
  Expressions steps;
  for (Expr*& argument : llvm::reverse(arguments)) {
    // An argument of class type is constructed in place by the call, so it cannot be moved earlier.
    const bool can_be_named = argument->isGLValue() || (argument->getType()->isScalarType() &&
                                                        !argument->isEvaluatable(context));
    if (!can_be_named || isa<CXXDefaultArgExpr>(argument)) continue;
    argument = new (context)
        OpaqueValueExpr(argument->getExprLoc(), argument->getType(), argument->getValueKind(),
                        argument->getObjectKind(), argument);
    steps.push_back(argument);
  }
  if (steps.size() < 2) return &expression;
  steps.push_back(with_arguments(context, expression, arguments));
  return PseudoObjectExpr::Create(context, steps.back(), steps,
                                  static_cast<unsigned>(steps.size() - 1));
}

class ArgumentReverser final : public ASTConsumer, DynamicRecursiveASTVisitor {
 public:
  void Initialize(ASTContext& context) override { context_ = &context; }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* const declaration : group) {
      if (is_in_system_header(*declaration)) continue;
      // Put instantiations off until the end. They share nodes with their template, which must not
      // change while more may be instantiated.
      const auto* const function = dyn_cast<FunctionDecl>(declaration);
      if (function && function->isTemplateInstantiation()) {
        instances_.push_back(declaration);
      } else {
        TraverseDecl(declaration);
      }
    }
    return true;
  }

  void HandleTranslationUnit(ASTContext&) override {
    for (Decl* const instance : instances_) TraverseDecl(instance);
  }

 private:
  bool TraverseDecl(Decl* declaration) override {
    if (!declaration || declaration->isTemplated() || declaration->isInvalidDecl()) return true;
    DynamicRecursiveASTVisitor::TraverseDecl(declaration);
    auto* const variable = dyn_cast<VarDecl>(declaration);
    if (variable && variable->hasLocalStorage() && variable->hasInit() &&
        !isa<ParmVarDecl>(variable))
      reverse_in(*variable->getInitAddress());
    return true;
  }

  bool TraverseLambdaExpr(LambdaExpr* lambda) override {
    return lambda->isGenericLambda() || DynamicRecursiveASTVisitor::TraverseLambdaExpr(lambda);
  }

  /// Code is generated from the list's semantic form, but the visitor would walk its syntactic
  /// form.
  bool TraverseInitListExpr(InitListExpr* list) override {
    for (Stmt* const element : list->children()) TraverseStmt(element);
    return true;
  }

  bool dataTraverseStmtPost(Stmt* parent) override {
    if (isa<PseudoObjectExpr, DeclStmt>(parent)) return true;
    for (Stmt*& child : parent->children()) reverse_in(child);
    return true;
  }

  void reverse_in(Stmt*& place) {
    if (auto* const expression = dyn_cast_or_null<Expr>(place);
        expression && !expression->containsErrors())
      place = reversed(*context_, *expression);
  }

  ASTContext* context_ = nullptr;
  std::vector<Decl*> instances_;
};

}  // namespace

std::unique_ptr<ASTConsumer> make_argument_reverser() {
  return std::make_unique<ArgumentReverser>();
}

}  // namespace ferry::compiler
