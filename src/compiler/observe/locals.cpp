// Gives each local variable that has stayed in memory a ferry_sim::Local, margins and marks, and
// has each access to it checked.
//
//   %a = alloca [4 x i32]    %room = alloca [SIZE x i8]
//                            %a = getelementptr i8, ptr %room, i64 START
//                            call void @ferry_observe_enter(ptr %room, ptr %a, i64 16, "a", i64 4)
//   ret void                 call void @ferry_observe_leave(ptr %room)
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/observe/accesses.hpp"
#include "compiler/observe/observe.hpp"
#include "compiler/observe/unset.hpp"
#include "compiler/passes/records.hpp"

namespace ferry::compiler {
namespace {

using ferry_sim::Local;

/// Whether all that is done with it is to load from fixed places, which have no hooks.
// NOLINTNEXTLINE(misc-no-recursion): as deep as members nest.
bool is_only_loaded(const Value& address) {
  for (const User* const user : address.users()) {  // NOLINT(readability-use-anyofallof)
    if (!isa<LoadInst>(user) && !(isa<GetElementPtrInst>(user) && is_only_loaded(*user)))
      return false;
  }
  return true;
}

/// Copies a struct that is passed by value into an ordinary local variable. follow_taints
/// recognises the copy by its source, which is the parameter.
void copy_to_local(Argument& parameter) {
  BasicBlock& entry = parameter.getParent()->getEntryBlock();
  IRBuilder<> builder(&entry, entry.begin());
  AllocaInst* const local = builder.CreateAlloca(parameter.getParamByValType());
  local->setAlignment(std::max(local->getAlign(), parameter.getParamAlign().valueOrOne()));
  local->takeName(&parameter);
  parameter.replaceAllUsesWith(local);
  builder.CreateMemCpy(local, local->getAlign(), &parameter, parameter.getParamAlign(),
                       entry.getDataLayout().getTypeAllocSize(local->getAllocatedType()));
}

std::uint64_t element_bytes_of(Type* type, const DataLayout& layout) {
  while (type->isArrayTy()) type = type->getArrayElementType();
  return layout.getTypeAllocSize(type);
}

/// Replaces the variable with part of a larger alloca that also holds its Local, its margins and
/// its marks. Returns that alloca.
AllocaInst* give_room(AllocaInst& variable, IRBuilder<>& entry, Records& records) {
  const DataLayout& layout = variable.getDataLayout();
  const std::uint64_t bytes = variable.getAllocationSize(layout).value_or(TypeSize::getZero());
  const std::uint64_t start = alignTo(sizeof(Local) + Local::margin_bytes, variable.getAlign());
  const std::uint64_t marks =
      bytes > ferry_sim::most_bytes_marked_on_stack ? 0 : bytes * sizeof(ferry_sim::Mark);
  BasicBlock& first = *entry.GetInsertBlock();
  AllocaInst* const room =
      IRBuilder<>(&first, first.begin())
          .CreateAlloca(ArrayType::get(entry.getInt8Ty(),
                                       start + alignTo(bytes, 2) + Local::margin_bytes + marks));
  room->setAlignment(std::max(variable.getAlign(), Align::Of<Local>()));
  Value* const data = entry.CreateInBoundsPtrAdd(room, entry.getInt64(start));
  call(entry, "ferry_observe_enter",
       {room, data, entry.getInt64(bytes), records.text(variable_name(variable)),
        entry.getInt64(element_bytes_of(variable.getAllocatedType(), layout))});
  replace(variable, data);
  return room;
}

/// Hooks all accesses to local variables afresh. Some lost their hooks so that their variables
/// could be split, and others were created since.
void renew_hooks(Function& function) {
  for (CallInst* const hook : all<CallInst>(function)) {
    if (is_call_of(*hook, access_hook) && is_local(hook->getArgOperand(0))) hook->eraseFromParent();
  }
  for (Instruction* const each : all(function)) {
    hook_accesses(*each, [](const Value* address) {
      return is_local(address) && !isa<Argument>(address->stripInBoundsConstantOffsets());
    });
  }
}

void track_locals_of(Function& function, Records& records) {
  for (Argument& parameter : function.args()) {
    if (parameter.hasByValAttr() && !(is_kernel(function) && is_only_loaded(parameter)))
      copy_to_local(parameter);
  }
  for (LifetimeIntrinsic* const marker : all<LifetimeIntrinsic>(function))
    marker->eraseFromParent();
  renew_hooks(function);
  BasicBlock& first = function.getEntryBlock();
  IRBuilder<> entry(first.getFirstNonPHIOrDbgOrAlloca()->getParent(),
                    first.getFirstNonPHIOrDbgOrAlloca());
  AllocaInst* outermost = nullptr;
  for (AllocaInst* const variable : all<AllocaInst>(function)) {
    if (!variable->isStaticAlloca()) {
      call(entry, "ferry_observe_alloca");
    } else if (AllocaInst* const room = give_room(*variable, entry, records); !outermost) {
      outermost = room;
    }
  }
  if (!outermost) return;
  for (ReturnInst* const end : all<ReturnInst>(function)) {
    IRBuilder<> builder(end);
    call(builder, "ferry_observe_leave", {outermost});
  }
}

}  // namespace

/// Prevents the inlining of a function that returns a pointer to its own local variable. Once
/// inlined, the variable would live as long as the caller's, and the fault would be hidden.
void keep_dangling_returns(Module& module, const Settings& settings) {
  if (!settings.is_checked) return;
  for (ReturnInst* const end : all<ReturnInst>(module)) {
    const Value* const result = end->getReturnValue();
    if (!result || !result->getType()->isPointerTy() || !is_local(result)) continue;
    end->getFunction()->removeFnAttr(Attribute::AlwaysInline);
    end->getFunction()->addFnAttr(Attribute::NoInline);
  }
}

void track_locals(Module& module, const Settings& settings) {
  if (!settings.is_checked) return;
  Records records(module);
  for (Function& function : module) {
    if (!function.isDeclaration()) track_locals_of(function, records);
  }
}

}  // namespace ferry::compiler
