#include "compiler/widen/obstacles.hpp"

#include <llvm/IR/DebugInfoMetadata.h>

#include "compiler/passes/declarations.hpp"
#include "compiler/passes/symbols.hpp"
#include "compiler/widen/hazards.hpp"

namespace ferry::compiler {
namespace {

/// The most instructions that are widened. The time to compile vectors grows faster than the code.
constexpr unsigned largest_widened = 12'000;

using Reason = const char*;

std::string describe(const Function& function, const DebugLoc& location, Reason reason) {
  if (location && location.getLine() != 0)
    return (location->getFilename() + ":" + Twine(location.getLine()) + ": " + reason).str();
  const DISubprogram* const source = function.getSubprogram();
  if (!source) return reason;
  return (source->getFilename() + ":" + Twine(source->getLine()) + ": " + reason).str();
}

/// Returns why a call prevents widening, or null. A call that was not inlined runs to its end for
/// one lane after another, so it must not wait for other lanes.
Reason check_call(CallInst& site) {
  SmallVector<Function*> callees;
  if (site.getCalledFunction()) callees.push_back(site.getCalledFunction());
  for (Function& target : *site.getModule()) {
    if (site.isIndirectCall() && target.hasAddressTaken() && !is_kernel(target) &&
        target.getFunctionType() == site.getFunctionType())
      callees.push_back(&target);
  }
  for (Function* const callee : reachable_from(callees)) {
    if (callee->isDeclaration() ? without_device_suffix(callee->getName()) != callee->getName()
                                : callee->isInterposable())
      return "it calls a function of another file";
    if (any_of(instructions(*callee), [](const Instruction& each) {
          return collective_of(each) != Collective::none || each.isAtomic() ||
                 (each.isVolatile() && address_of(each) && !is_threads_own(address_of(each))) ||
                 is_call_of(each, "ferry_spin");
        }))
      return "this call cannot be inlined, and may come to an atomic, a barrier or a printf";
  }
  return nullptr;
}

Reason check_type(const Instruction& instruction, const Shapes& shapes) {
  Type* const type = instruction.getType();
  if (type->isVoidTy() || shapes.of(&instruction).is_flat() || type->isPointerTy() ||
      ((type->isIntegerTy() || type->isIEEELikeFPTy()) && type->getPrimitiveSizeInBits() <= 128))
    return nullptr;
  if (type->isFloatingPointTy()) return "no vector holds a long double";
  const bool is_only_taken_apart = !isa<PHINode, ExtractValueInst>(instruction) &&
                                   all_of(instruction.users(), IsaPred<ExtractValueInst>);
  return is_only_taken_apart ? nullptr
                             : "it passes a struct between functions that are too long to inline";
}

Reason check_instruction(Instruction& instruction, const Shapes& shapes) {
  if (instruction.isTerminator() && !isa<BranchInst, ReturnInst, UnreachableInst>(instruction))
    return "it jumps to a computed address";
  if (isa<AllocaInst>(instruction) && !cast<AllocaInst>(instruction).isStaticAlloca())
    return "it has a local array whose size is known only when it runs";
  const Collective collective = collective_of(instruction);
  if (collective == Collective::none && isa<CallInst>(instruction)) {
    if (const Reason reason = check_call(cast<CallInst>(instruction))) return reason;
  }
  if (collective == Collective::barrier || collective == Collective::count_votes) {
    const auto* const warps = dyn_cast<Constant>(*std::prev(cast<CallInst>(instruction).arg_end()));
    if (!warps || !warps->isNullValue()) return "a part of the block may sync by itself";
  }
  if (collective == Collective::shuffle_warps) return "it shuffles between warps";
  return check_type(instruction, shapes);
}

std::uint64_t local_bytes_of(Function& function) {
  std::uint64_t bytes = 0;
  for (const AllocaInst* const variable : all<AllocaInst>(function)) bytes += bytes_of(*variable);
  return bytes / warp_lanes;
}

}  // namespace

std::optional<std::string> find_obstacle(const Draft& draft, const ControlFlow& flow,
                                         const Shapes& shapes) {
  Function& function = draft.function();
  for (Instruction& instruction : instructions(function)) {
    if (const Reason reason = check_instruction(instruction, shapes))
      return describe(function, instruction.getDebugLoc(), reason);
  }
  if (local_bytes_of(function) > ferry_sim::max_widened_local_bytes)
    return describe(function, {}, "a thread has more than 16 KiB of local arrays");
  if (function.getInstructionCount() > largest_widened)
    return describe(function, {}, "it is so long that vectors would take too long to compile");
  if (const std::optional<Hazard> hazard = find_hazard(flow, shapes))
    return describe(function, hazard->place->getDebugLoc(), hazard->reason);
  return std::nullopt;
}

}  // namespace ferry::compiler
