// A GPU has no atomics of 8 or 16 bits, so libcu++ makes each one on the whole word around it, and
// puts the other bytes back as they were. Those bytes are no part of the program's access. So each
// function that does this tells the checker which bytes it means, for as long as it runs.
//
//   define @__cuda_atomic_fetch_update(%p)    call @ferry_observe_narrow(%p, 1, ONLY_STORES)
//   ret i8 %old                               call @ferry_observe_narrow(null, 0, 0)
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/observe/observe.hpp"
#include "compiler/passes/declarations.hpp"
#include "compiler/passes/ir.hpp"

namespace ferry::compiler {
namespace {

bool rounds_address_down(Function& function) {
  using namespace PatternMatch;
  return function.hasFnAttribute(from_cccl) && function.getName().contains("__cuda_atomic_") &&
         any_of(instructions(function), [](Instruction& each) {
           return match(&each, m_IntToPtr(m_And(m_PtrToInt(m_Value()), m_Negative())));
         });
}

void mark_narrow(Function& function) {
  const std::string name = demangle(function.getName());
  const unsigned bytes = StringRef(name).contains(", 8ul>") ? 1 : 2;
  // libcu++ implements a store as an update with a lambda that ignores the old value.
  const bool only_stores = StringRef(name).contains("__cuda_atomic_store");
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  call(builder, "ferry_observe_narrow",
       {function.getArg(0), builder.getInt32(bytes), builder.getInt32(only_stores ? 1 : 0)});
  for (ReturnInst* const end : all<ReturnInst>(function)) {
    builder.SetInsertPoint(end);
    call(builder, "ferry_observe_narrow",
         {ConstantPointerNull::get(builder.getPtrTy()), builder.getInt32(0), builder.getInt32(0)});
  }
}

}  // namespace

void mark_narrow_atomics(Module& module, const Settings& settings) {
  if (!settings.is_checked) return;
  for (Function& function : module) {
    if (rounds_address_down(function)) mark_narrow(function);
  }
}

}  // namespace ferry::compiler
