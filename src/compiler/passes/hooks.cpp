#include "compiler/passes/hooks.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include <bit>

#include "executor/observed.hpp"

namespace ferry::compiler {
namespace {

constexpr const char* guard_bundle = "ferry.if";

/// Returns the size of a local variable, or nullopt if the object is not one of a fixed size.
std::optional<std::uint64_t> bytes_of_local(const Value& object, const DataLayout& layout) {
  if (const auto* const local = dyn_cast<AllocaInst>(&object)) {
    const std::optional<TypeSize> bytes = local->getAllocationSize(layout);
    return bytes ? std::optional(bytes->getFixedValue()) : std::nullopt;
  }
  const auto* const parameter = dyn_cast<Argument>(&object);
  if (!parameter || !parameter->hasByValAttr()) return {};
  return layout.getTypeAllocSize(parameter->getParamByValType());
}

/// Whether the bytes are sure to lie within a local variable, or within one of a few.
// NOLINTNEXTLINE(misc-no-recursion): to a depth of two.
bool fits_a_local(const Value* address, std::uint64_t end, const DataLayout& layout,
                  int depth = 2) {
  APInt offset(64, 0);
  const Value* const object = address->stripAndAccumulateConstantOffsets(layout, offset, true);
  if (offset.isNegative()) return false;
  end += offset.getZExtValue();
  if (!isa<PHINode, SelectInst>(object)) return end <= bytes_of_local(*object, layout).value_or(0);
  return depth > 0 &&
         all_of(drop_begin(cast<User>(object)->operands(), isa<SelectInst>(object) ? 1 : 0),
                // NOLINTNEXTLINE(misc-no-recursion)
                [&](const Value* each) { return fits_a_local(each, end, layout, depth - 1); });
}

bool is_needless(const CallInst& hook) {
  if (const std::optional<Guard> guard = guard_of(hook))
    return isa<Constant>(guard->condition) && cast<Constant>(guard->condition)->isNullValue();
  if (!is_call_of(hook, access_hook)) return false;
  const Value* const address = hook.getArgOperand(0);
  if (!is_local(address)) return is_threads_own(address);
  const auto* const bytes = dyn_cast<ConstantInt>(hook.getArgOperand(1));
  const auto traits = std::bit_cast<ferry_sim::AccessTraits>(
      cast<ConstantInt>(hook.getArgOperand(2))->getZExtValue());
  return bytes && !traits.is_atomic() &&
         fits_a_local(address, bytes->getZExtValue(), hook.getDataLayout());
}

}  // namespace

bool is_hook(const Value& value) {
  const auto* const site = dyn_cast<CallInst>(&value);
  return site && site->getCalledOperand()->getName().starts_with("ferry_observe_");
}

CallInst* call_if(IRBuilderBase& builder, Value* condition, StringRef name,
                  ArrayRef<Value*> arguments, Value* otherwise) {
  CallInst* const bare = call(builder, name, arguments, otherwise ? otherwise->getType() : nullptr);
  std::vector inputs{condition};
  if (otherwise) inputs.push_back(otherwise);
  CallInst* const guarded =
      CallInst::Create(bare, {OperandBundleDef(guard_bundle, inputs)}, bare->getIterator());
  bare->eraseFromParent();
  return guarded;
}

std::optional<Guard> guard_of(const CallInst& hook) {
  const std::optional<OperandBundleUse> bundle = hook.getOperandBundle(guard_bundle);
  if (!bundle) return {};
  return Guard{bundle->Inputs[0], bundle->Inputs.size() > 1 ? bundle->Inputs[1].get() : nullptr};
}

bool is_declaration_fill(const Instruction& instruction) {
  return instruction.hasMetadata(LLVMContext::MD_annotation) &&
         isa<StoreInst, MemIntrinsic>(instruction);
}

bool is_local(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, 0);
  return all_of(objects, [](const Value* object) {
    const auto* const parameter = dyn_cast<Argument>(object);
    return isa<AllocaInst>(object) || (parameter && parameter->hasByValAttr());
  });
}

bool drop_needless_hooks(Module& module) {
  bool has_dropped = false;
  for (Function& function : module) {
    if (!function.getName().starts_with("ferry_observe_")) continue;
    for (User* const user : make_early_inc_range(function.users())) {
      if (!is_needless(*cast<CallInst>(user))) continue;
      cast<CallInst>(user)->eraseFromParent();
      has_dropped = true;
    }
  }
  return has_dropped;
}

}  // namespace ferry::compiler
