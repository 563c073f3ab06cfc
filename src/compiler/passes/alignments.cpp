// Programs cast a local array of floats to float4, as CUB does. That works on a GPU, where the
// array lives in registers. Here it may lie on the stack at any multiple of 4, and an instruction
// that counted on 16 would fault. So an access that may be to such a variable counts on no more
// than 4.
//
//   store <4 x float> %v, ptr %local, align 16    store <4 x float> %v, ptr %local, align 4
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/passes/declarations.hpp"
#include "compiler/passes/ir.hpp"
#include "compiler/passes/widened.hpp"

namespace ferry::compiler {
namespace {

/// Only local memory is relaxed. Elsewhere a misaligned vector should fault, as on a GPU.
bool may_be_local(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, 0);
  return any_of(objects, [](const Value* object) {
    const auto* const parameter = dyn_cast<Argument>(object);
    return parameter ? parameter->hasByValAttr() || !is_kernel(*parameter->getParent())
                     : isa<AllocaInst>(object);
  });
}

void relax(Instruction& access, const Settings& settings) {
  const auto relaxed = [&](const Value* address, MaybeAlign given) {
    const Align claimed = given.valueOrOne();
    // In a checked build the hooks already record each alignment, so every access can be relaxed.
    return claimed > 4 && (settings.is_checked || may_be_local(address)) ? Align(4) : claimed;
  };
  if (isa<LoadInst, StoreInst>(access) && !access.isAtomic()) {
    setLoadStoreAlignment(
        &access, relaxed(getLoadStorePointerOperand(&access), getLoadStoreAlignment(&access)));
  }
  if (auto* const bulk = dyn_cast<MemIntrinsic>(&access))
    bulk->setDestAlignment(relaxed(bulk->getRawDest(), bulk->getDestAlign()));
  if (auto* const copy = dyn_cast<MemTransferInst>(&access))
    copy->setSourceAlignment(relaxed(copy->getRawSource(), copy->getSourceAlign()));
}

}  // namespace

void relax_alignments(Module& module, const Settings& settings) {
  for (Function& function : module) {
    // Widening has laid out such a function's variables by itself.
    if (is_widened(function)) continue;
    for (Instruction& each : instructions(function)) relax(each, settings);
  }
}

}  // namespace ferry::compiler
