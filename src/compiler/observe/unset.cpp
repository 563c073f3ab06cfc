// Tracks which local variables are unset, even after they are promoted to SSA values. In a checked
// build, clang fills each variable at its declaration, and mark_unset_locals replaces the fill's
// value with an `unset` marker.
//
// A finding names the line of the first load, but promotion removes the loads. So each load first
// gets a probe call. settle_reads turns the probes that may see an unset value into `first_read`
// markers, and removes the others.
//
//   store float 0.0, ptr %sum, !annotation    %unset = call @ferry_observe_unset.float()
//   %v = load float, ptr %sum                 %v = call @ferry_observe_first_read.float(%unset)
#include "compiler/observe/unset.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/observe/observe.hpp"
#include "compiler/passes/declarations.hpp"

namespace ferry::compiler {
namespace {

constexpr std::array<StringLiteral, 3> marker_names{
    "ferry_observe_unset.", "ferry_observe_first_read.", "ferry_observe_sound."};
constexpr StringLiteral probe_name = "ferry_observe_probe.";
constexpr const char* name_kind = "ferry.name";

std::string with_type(StringRef name, Type* type) {
  std::string whole = name.str();
  raw_string_ostream(whole) << *type;
  return whole;
}

bool is_scalar(const Type* type) { return type->isIntOrPtrTy() || type->isFloatingPointTy(); }

void mark_fill(Instruction& fill) {
  IRBuilder<> builder(&fill);
  if (auto* const store = dyn_cast<StoreInst>(&fill)) {
    if (Type* const type = store->getValueOperand()->getType(); is_scalar(type))
      store->setOperand(0, make_marker(builder, Marker::unset, type));
  } else if (auto* const set = dyn_cast<MemSetInst>(&fill)) {
    set->setValue(make_marker(builder, Marker::unset, builder.getInt8Ty()));
  }
}

/// Probes the loads of those variables that are filled with a marker and pass the test.
void probe_loads(Function& function, function_ref<bool(const AllocaInst&, const LoadInst&)> test) {
  DenseSet<const Value*> unset;
  for (const Instruction& each : instructions(function)) {
    if (!is_declaration_fill(each)) continue;
    unset.insert(getUnderlyingObject(each.getOperand(isa<StoreInst>(each) ? 1 : 0), 0));
  }
  if (unset.empty()) return;
  for (LoadInst* const load : all<LoadInst>(function)) {
    const auto* const local =
        dyn_cast<AllocaInst>(getUnderlyingObject(load->getPointerOperand(), 0));
    if (!local || !unset.contains(local) || !is_scalar(load->getType()) || !test(*local, *load))
      continue;
    IRBuilder<> builder(load->getNextNode());
    builder.SetCurrentDebugLocation(load->getDebugLoc());
    LLVMContext& context = function.getContext();
    call(builder, with_type(probe_name, load->getType()), {load})
        ->setMetadata(name_kind,
                      MDNode::get(context, MDString::get(context, variable_name(*local))));
  }
}

/// The values that may have bytes of an `unset` marker which nothing has read yet.
DenseSet<const Value*> unread_values(Function& function) {
  SmallVector<Instruction*> pending;
  for (CallInst* const site : all<CallInst>(function)) {
    if (marker_of(*site) != Marker::unset) continue;
    site->use_empty() ? void(site->eraseFromParent()) : pending.push_back(site);
  }
  DenseSet<const Value*> unread;
  while (!pending.empty()) {
    Instruction* const value = pending.pop_back_val();
    if (!unread.insert(value).second) continue;
    for (User* const user : value->users()) {
      if (!isa<CallInst>(user)) pending.push_back(cast<Instruction>(user));
    }
  }
  return unread;
}

void settle_reads_in(Function& function) {
  SmallVector<CallInst*, 0> probes = all<CallInst>(function);
  erase_if(probes, [](const CallInst* site) {
    return !site->getCalledOperand()->getName().starts_with(probe_name);
  });
  // A probe keeps alive the phis that only it uses, but no more of them than its load would have.
  const DenseSet<const Value*> unread = unread_values(function);
  std::optional<DominatorTree> dominators;
  for (CallInst* const probe : probes) {
    if (Value* const value = probe->getArgOperand(0); unread.contains(value)) {
      if (!dominators) dominators.emplace(function);
      IRBuilder<> builder(probe);
      CallInst* const read = make_marker(builder, Marker::first_read, value->getType(), value);
      read->setMetadata(name_kind, probe->getMetadata(name_kind));
      value->replaceUsesWithIf(read,
                               [&](const Use& use) { return dominators->dominates(read, use); });
    }
    probe->eraseFromParent();
  }
}

}  // namespace

CallInst* make_marker(IRBuilderBase& builder, Marker marker, Type* type, Value* operand) {
  CallInst* const site =
      call(builder, with_type(marker_names[static_cast<std::size_t>(marker)], type),
           operand ? ArrayRef(operand) : ArrayRef<Value*>(), type);
  site->getCalledFunction()->setDoesNotAccessMemory();
  site->getCalledFunction()->setWillReturn();
  return site;
}

std::optional<Marker> marker_of(const Value& value) {
  if (!is_hook(value)) return {};
  for (const auto& [i, name] : enumerate(marker_names)) {
    if (cast<CallInst>(value).getCalledOperand()->getName().starts_with(name))
      return static_cast<Marker>(i);
  }
  return {};
}

StringRef variable_name(const Value& value) {
  if (const auto* const site = dyn_cast<CallInst>(&value))
    return cast<MDString>(site->getMetadata(name_kind)->getOperand(0))->getString();
  // Clang's temporaries have no source name. LLVM adds a dot and a suffix to each copy or part.
  const StringRef name = value.getName();
  return name.contains(".tmp") || name.starts_with("retval") ? "" : name.split('.').first;
}

void mark_unset_locals(Module& module, const Settings& settings) {
  if (!settings.is_checked) return;
  for (Function& function : module) {
    for (Instruction* const each : all(function)) {
      if (!is_declaration_fill(*each)) continue;
      // CCCL's variables are not tracked: CUB computes on whole tiles, and discards the unset part.
      function.hasFnAttribute(from_cccl) ? void(each->eraseFromParent()) : mark_fill(*each);
    }
    DenseMap<const AllocaInst*, bool> are_promotable;
    probe_loads(function, [&](const AllocaInst& local, const LoadInst&) {
      const auto [known, is_new] = are_promotable.try_emplace(&local);
      if (is_new) known->second = isAllocaPromotable(&local);
      return known->second;
    });
  }
}

void probe_reads(Module& module, const Settings& settings) {
  if (!settings.is_checked) return;
  // A probe on a pointer would keep what that points to in memory.
  for (Function& function : module)
    probe_loads(function,
                [](auto&, const LoadInst& load) { return !load.getType()->isPointerTy(); });
}

void settle_reads(Module& module, const Settings& settings) {
  if (!settings.is_checked) return;
  for (Function& function : module) settle_reads_in(function);
}

}  // namespace ferry::compiler
