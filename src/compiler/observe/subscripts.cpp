// Checks a subscript against the bounds of its own array, where that is a row or a member of
// something larger. Only an access is checked, so a program may still point to an array's end, or
// step a pointer on from its start.
//
//   %p = getelementptr [4 x i32], ptr %row, 0, %i
//   store i32 1, ptr %p    call_if (%i >= 4) @ferry_observe_subscript(%p, %i, 4)
#include <llvm/IR/Operator.h>

#include "compiler/observe/accesses.hpp"
#include "compiler/observe/observe.hpp"
#include "compiler/passes/declarations.hpp"

namespace ferry::compiler {
namespace {

constexpr const char* subscript_kind = "ferry.subscript";

/// Returns whether the array is the first row of a larger one, as in tile[0][i]. Programmers use
/// that form on purpose to walk through all the rows.
bool is_first_row(const GetElementPtrInst& subscript) {
  const Value* const array = subscript.getPointerOperand();
  if (const auto* const outer = dyn_cast<GEPOperator>(array)) {
    const bool is_member =
        outer->getSourceElementType()->isStructTy() && outer->getNumIndices() > 1;
    return !is_member && outer->hasAllZeroIndices();
  }
  // Clang folds a first row or member of a variable into the variable itself.
  const auto* const variable = dyn_cast<GlobalVariable>(array->stripPointerCasts());
  return variable ? variable->getValueType()->isArrayTy() : !isa<Constant>(array);
}

bool is_checkable(const GetElementPtrInst& step) {
  const auto* const array = dyn_cast<ArrayType>(step.getSourceElementType());
  // An array of length 0 or 1 at a struct's end stands for as many elements as were allocated.
  return array && array->getNumElements() > 1 && step.getNumIndices() == 2 &&
         isa<ConstantInt>(step.getOperand(1)) && cast<ConstantInt>(step.getOperand(1))->isZero() &&
         !is_first_row(step);
}

void check_subscripts_of(CallInst& hook) {
  Value* const address = hook.getArgOperand(0);
  IRBuilder<> builder(&hook);
  for (auto* step = dyn_cast<GetElementPtrInst>(address); step;
       step = dyn_cast<GetElementPtrInst>(step->getPointerOperand())) {
    if (step->hasMetadata(subscript_kind)) {
      Value* const index = builder.CreateSExtOrTrunc(step->getOperand(2), builder.getInt64Ty());
      Value* const count = builder.getInt64(step->getSourceElementType()->getArrayNumElements());
      call_if(builder, builder.CreateICmpUGE(index, count), "ferry_observe_subscript",
              {address, index, count, blank_site(builder)});
    } else if (step->getNumIndices() == 1 && !step->hasAllZeroIndices()) {
      return;  // The pointer has been moved, perhaps back into the array.
    }
  }
}

}  // namespace

void mark_subscripts(Module& module, const Settings& settings) {
  if (!settings.is_checked) return;
  for (GetElementPtrInst* const step : all<GetElementPtrInst>(module)) {
    if (is_checkable(*step) && !step->getFunction()->hasFnAttribute(from_system_header))
      step->setMetadata(subscript_kind, MDNode::get(module.getContext(), {}));
  }
}

void check_subscripts(Module& module, const Settings&) {
  for (CallInst* const hook : calls_of(module, access_hook)) check_subscripts_of(*hook);
}

}  // namespace ferry::compiler
