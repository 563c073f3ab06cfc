#include "compiler/frontend/menders.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>

#include "compiler/frontend/argument_order.hpp"
#include "compiler/frontend/syntax.hpp"

namespace ferry::compiler {
namespace {

using namespace clang;

/// Makes a global `const float` constexpr, since nvcc lets constant expressions such as sizes use
/// it.
class FloatConstants final : public ASTConsumer {
 public:
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* const declaration : group) {
      auto* const variable = dyn_cast<VarDecl>(declaration);
      if (variable && variable->getType()->isRealFloatingType() && !variable->isTemplated() &&
          variable->getType().getCVRQualifiers() == Qualifiers::Const && variable->hasInit() &&
          !has_written<CUDAConstantAttr>(*variable) && !has_written<CUDADeviceAttr>(*variable) &&
          variable->hasConstantInitialization())
        variable->setConstexpr(true);
    }
    return true;
  }
};

class DeviceCodeMender final : public ASTConsumer, DynamicRecursiveASTVisitor {
 public:
  DeviceCodeMender() { ShouldVisitImplicitCode = true; }

  void Initialize(ASTContext& context) override { context_ = &context; }

  // Each instance of a template comes here too.
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (Decl* const declaration : group) {
      if (!is_in_system_header(*declaration)) TraverseDecl(declaration);
    }
    return true;
  }

 private:
  /// Makes a variable that adapt_shared() in leniency.cpp disguised __shared__ again. Clang then
  /// leaves its constructor out.
  bool VisitVarDecl(VarDecl* variable) override {
    if (!has_annotation(*variable, shared_object_mark) ||
        variable->getDeclContext()->isDependentContext())
      return true;
    variable->dropAttr<AnnotateAttr>();
    variable->addAttr(CUDASharedAttr::Create(*context_));
    return true;
  }

  /// Gives the GPU's result to a shift by a constant count that is too large, before clang folds
  /// it.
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

/// Skips the bodies of device functions on the host's side, as nvcc does. They may use names that
/// are declared only under __CUDA_ARCH__.
class DeviceBodySkipper final : public ASTConsumer {
 public:
  bool shouldSkipFunctionBody(Decl* declaration) override {
    const FunctionDecl* const function = declaration->getAsFunction();
    // Clang has to see that a constructor is empty, to allow a __device__ variable of its class.
    return function && !isa<CXXConstructorDecl, CXXDestructorDecl>(function) &&
           (function->hasAttr<CUDAGlobalAttr>() || is_devices_alone(*function));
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

std::vector<std::unique_ptr<ASTConsumer>> make_menders(Side side) {
  std::vector<std::unique_ptr<ASTConsumer>> menders;
  menders.push_back(std::make_unique<FloatConstants>());
  if (side == Side::device) {
    menders.push_back(std::make_unique<DeviceCodeMender>());
  } else {
    menders.push_back(std::make_unique<DeviceBodySkipper>());
    menders.push_back(make_argument_reverser());
  }
  return menders;
}

}  // namespace ferry::compiler
