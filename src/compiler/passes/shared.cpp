// A thread of the operating system runs one block at a time, so shared memory is thread-local. The
// variables of different kernels lie over each other in one arena, or a program with many kernels
// would give each of its threads megabytes. A checked build asks the checker for each one instead.
//
//   load float, ptr @tile    %arena = call ptr @llvm.threadlocal.address(ptr @ferry.shared)
//                            load float, ptr (%arena + OFFSET)
//
// This pass also counts each kernel's static shared memory, and refuses too much of it.
#include "compiler/passes/shared.hpp"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/hooks.hpp"
#include "compiler/passes/records.hpp"

namespace ferry::compiler {
namespace {

/// A GPU forgives a small overrun. Without this margin, one would reach the host's own variables.
constexpr std::uint64_t arena_margin = 4096;
/// A 32-bit address in shared memory has the offset in this many low bits, and the variable's
/// number above them.
constexpr unsigned offset_bits = 18;

bool is_dynamic(const GlobalVariable& variable) { return variable.isDeclaration(); }
Align alignment_of(const GlobalVariable& variable) { return variable.getAlign().valueOrOne(); }

/// nvcc drops a variable that nothing reads.
bool may_be_read(const GlobalVariable& variable) {
  SmallVector<const Value*> addresses{&variable};
  while (!addresses.empty()) {
    const Value* const address = addresses.pop_back_val();
    for (const User* const user : address->users()) {
      const auto* const store = dyn_cast<StoreInst>(user);
      if (isa<GEPOperator>(user)) {
        addresses.push_back(user);
      } else if (store ? store->isVolatile() || store->getValueOperand() == address
                       : !is_hook(*user)) {
        return true;
      }
    }
  }
  return false;
}

void count_static_bytes(Function& kernel, ArrayRef<GlobalVariable*> variables,
                        const DenseMap<GlobalVariable*, SetVector<Function*>>& users) {
  const SetVector<Function*> reached = reachable_from({&kernel});
  std::uint64_t bytes = 0;
  for (GlobalVariable* const variable : variables) {
    const bool is_users = !variable->getName().starts_with("ferry.");
    if (is_users &&
        any_of(users.at(variable), [&](Function* user) { return reached.contains(user); }) &&
        may_be_read(*variable))
      bytes = alignTo(bytes, alignment_of(*variable)) +
              (is_dynamic(*variable) ? 0 : bytes_of(*variable));
  }
  if (bytes > ferry_sim::max_static_shared_bytes) {
    refuse_at(kernel, "kernel '" + source_name(kernel) + "' has " + Twine(bytes) +
                          " bytes of static shared memory, and the limit is " +
                          Twine(ferry_sim::max_static_shared_bytes >> 10) + " KiB");
  }
  kernel.addFnAttr(shared_bytes_attribute, std::to_string(bytes));
}

/// Defines the one-argument function `name`, if the module declares it. `test` emits a condition
/// and a value for each variable. The function returns the value whose condition holds, or
/// `otherwise`.
void define_search(Module& module, StringRef name, ArrayRef<GlobalVariable*> variables,
                   Constant* otherwise,
                   function_ref<std::pair<Value*, Value*>(IRBuilder<>&, Value*, unsigned)> test) {
  Function* const function = module.getFunction(name);
  if (!function) return;
  function->setLinkage(GlobalValue::InternalLinkage);
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", function));
  Value* result = otherwise;
  for (unsigned i = 0; i < variables.size(); ++i) {
    const auto [passes, value] = test(builder, function->getArg(0), i);
    result = builder.CreateSelect(passes, value, result);
  }
  builder.CreateRet(result);
}

/// Emits a test of whether the pointer is within the variable, and its offset from the start.
std::pair<Value*, Value*> find_in(IRBuilder<>& builder, Value* pointer, GlobalVariable& variable) {
  Value* const offset = builder.CreatePtrDiff(builder.getInt8Ty(), pointer, &variable);
  const std::uint64_t bytes =
      is_dynamic(variable) ? ferry_sim::max_shared_bytes : bytes_of(variable);
  return {builder.CreateICmpULT(offset, builder.getInt64(bytes)),
          builder.CreateTrunc(offset, builder.getInt32Ty())};
}

/// Defines the conversions between pointers and 32-bit shared addresses. In a checked build the
/// variables lie far apart, so such an address has to include its variable's number.
void define_conversions(Module& module, ArrayRef<GlobalVariable*> variables, bool are_apart) {
  const Records records(module);
  const auto find_offset = [&](IRBuilder<>& builder, Value* pointer, unsigned i) {
    const auto [is_within, offset] = find_in(builder, pointer, *variables[i]);
    return std::pair(is_within, builder.CreateOr(offset, i << offset_bits));
  };
  define_search(module, shared_offset_function(module).getName(), variables, records.number(~0U),
                find_offset);
  if (!are_apart) return;
  define_search(module, "ferry_shared_address", variables, records.number(~0U), find_offset);
  define_search(module, "ferry_shared_pointer", variables, records.null(),
                [&](IRBuilder<>& builder, Value* offset, unsigned i) {
                  Value* const rest = builder.CreateSub(offset, builder.getInt32(i << offset_bits));
                  return std::pair(builder.CreateICmpULT(rest, builder.getInt32(1U << offset_bits)),
                                   builder.CreatePtrAdd(variables[i], rest));
                });
}

/// In a plain build, all shared variables are thread-local, so a 32-bit address is the distance
/// from an origin below them all. The origin is derived from the address of one thread-local
/// variable.
void convert_by_distance(Module& module) {
  const auto origin = [&](IRBuilder<>& builder) {
    auto* const anchor =
        cast<GlobalVariable>(module.getOrInsertGlobal("ferry_block", builder.getPtrTy()));
    anchor->setThreadLocal(true);
    anchor->setVisibility(GlobalValue::HiddenVisibility);
    Value* const near =
        builder.CreatePtrToInt(builder.CreateThreadLocalAddress(anchor), builder.getInt64Ty());
    // Kernels count on a variable's alignment in the low bits.
    return builder.CreateAnd(builder.CreateSub(near, builder.getInt64(1U << 30)), ~0xffffULL);
  };
  for (CallInst* const site : calls_of(module, "ferry_shared_address")) {
    IRBuilder<> builder(site);
    Value* const pointer = builder.CreatePtrToInt(site->getArgOperand(0), builder.getInt64Ty());
    replace(*site,
            builder.CreateTrunc(builder.CreateSub(pointer, origin(builder)), site->getType()));
  }
  for (CallInst* const site : calls_of(module, "ferry_shared_pointer")) {
    IRBuilder<> builder(site);
    replace(*site,
            builder.CreatePtrAdd(builder.CreateIntToPtr(origin(builder), site->getType()),
                                 builder.CreateSExt(site->getArgOperand(0), builder.getInt64Ty())));
  }
}

GlobalVariable* add_thread_local(Module& module, Type* type, GlobalValue::LinkageTypes linkage,
                                 const Twine& name) {
  auto* const added = new GlobalVariable(module, type, false, linkage, Constant::getNullValue(type),
                                         name, nullptr, GlobalValue::GeneralDynamicTLSModel);
  if (!added->hasLocalLinkage()) added->setVisibility(GlobalValue::HiddenVisibility);
  // Without this, LLVM might reason that only one thread ever sees the variable.
  appendToCompilerUsed(module, {added});
  return added;
}

GlobalVariable* add_area(Module& module, std::uint64_t bytes, GlobalValue::LinkageTypes linkage,
                         const Twine& name) {
  GlobalVariable* const area = add_thread_local(
      module, ArrayType::get(Type::getInt8Ty(module.getContext()), bytes), linkage, name);
  area->setAlignment(Align(128));
  if (!area->hasLocalLinkage()) area->setComdat(module.getOrInsertComdat(area->getName()));
  return area;
}

void move_into(GlobalVariable& area, std::uint64_t offset, GlobalVariable& variable) {
  area.setAlignment(std::max(alignment_of(area), alignment_of(variable)));
  SmallVector<DIGlobalVariableExpression*> entries;
  variable.getDebugInfo(entries);
  LLVMContext& context = area.getContext();
  for (const DIGlobalVariableExpression* const entry : entries)
    area.addDebugInfo(DIGlobalVariableExpression::get(
        context, entry->getVariable(),
        DIExpression::get(context, {dwarf::DW_OP_plus_uconst, offset})));
  locate_in_each_function(variable, [&](IRBuilder<>& builder) {
    return builder.CreatePtrAdd(builder.CreateThreadLocalAddress(&area), builder.getInt64(offset));
  });
}

void lay_out(Module& module, ArrayRef<GlobalVariable*> variables,
             const DenseMap<GlobalVariable*, SetVector<Function*>>& users) {
  DenseMap<Function*, std::uint64_t> ends;
  SmallVector<std::pair<GlobalVariable*, std::uint64_t>> in_arena;
  std::uint64_t arena_bytes = 0;
  GlobalVariable* dynamic = nullptr;
  for (GlobalVariable* const variable : variables) {
    const SetVector<Function*>& functions = users.at(variable);
    if (is_dynamic(*variable)) {
      if (!dynamic)
        dynamic = add_area(module, ferry_sim::max_shared_bytes + 2 * arena_margin,
                           GlobalValue::LinkOnceODRLinkage, dynamic_shared_area);
      move_into(*dynamic, arena_margin, *variable);
    } else if (variable->hasLocalLinkage() &&
               all_of(functions, [](Function* each) { return is_kernel(*each); })) {
      std::uint64_t offset = arena_margin;
      for (Function* const kernel : functions) offset = std::max(offset, ends[kernel]);
      offset = alignTo(offset, std::max(alignment_of(*variable), Align(16)));
      for (Function* const kernel : functions) ends[kernel] = offset + bytes_of(*variable);
      arena_bytes = std::max(arena_bytes, offset + bytes_of(*variable));
      in_arena.emplace_back(variable, offset);
    } else {
      move_into(*add_area(module, bytes_of(*variable), variable->getLinkage(),
                          variable->getName() + ".shared"),
                0, *variable);
    }
  }
  if (in_arena.empty()) return;
  GlobalVariable* const arena = add_area(module, arena_bytes + arena_margin,
                                         GlobalValue::InternalLinkage, static_shared_area);
  for (const auto& [variable, offset] : in_arena) move_into(*arena, offset, *variable);
}

void leave_to_checker(Records& records, GlobalVariable& variable, const VariableFacts& facts) {
  Module& module = *variable.getParent();
  Constant* const record = records.stored(records.variable(variable, facts, nullptr, nullptr));
  GlobalVariable* const slot =
      add_thread_local(module, record->getType(),
                       is_dynamic(variable) ? GlobalValue::InternalLinkage : variable.getLinkage(),
                       variable.getName() + ".slot");
  locate_in_each_function(variable, [&](IRBuilder<>& builder) {
    return call(builder, "ferry_place_shared", {builder.CreateThreadLocalAddress(slot), record},
                builder.getPtrTy());
  });
}

}  // namespace

Function& shared_offset_function(Module& module) {
  LLVMContext& context = module.getContext();
  return *cast<Function>(module
                             .getOrInsertFunction("ferry_shared_offset", Type::getInt32Ty(context),
                                                  PointerType::get(context, 0))
                             .getCallee());
}

void place_shared(Module& module, const Settings& settings) {
  SmallVector<GlobalVariable*> variables;
  SmallVector<GlobalVariable*> constants;
  DenseMap<GlobalVariable*, SetVector<Function*>> users;
  for (GlobalVariable& variable : module.globals()) {
    const std::optional<VariableFacts> facts = facts_of(variable);
    if (facts && facts->space == Space::constant) constants.push_back(&variable);
    if (!is_shared(variable)) continue;
    variables.push_back(&variable);
    users[&variable] = users_of(variable);
  }
  // Dynamic memory comes last, and all its names are for the same bytes.
  std::ranges::stable_partition(variables, [](GlobalVariable* each) { return !is_dynamic(*each); });
  for (Function& function : module) {
    if (is_kernel(function) && !function.isDeclaration())
      count_static_bytes(function, variables, users);
  }
  Records records(module);
  define_conversions(module, variables, settings.is_checked);
  if (!settings.is_checked) convert_by_distance(module);
  define_search(module, "ferry_is_constant", constants, records.number(0),
                [&](IRBuilder<>& builder, Value* pointer, unsigned i) {
                  return std::pair<Value*, Value*>(find_in(builder, pointer, *constants[i]).first,
                                                   records.number(1));
                });
  if (!settings.is_checked) lay_out(module, variables, users);
  for (GlobalVariable* const variable : variables) {
    if (const std::optional<VariableFacts> facts = facts_of(*variable);
        facts && settings.is_checked)
      leave_to_checker(records, *variable, *facts);
    variable->replaceAllUsesWith(records.null());
    variable->eraseFromParent();
  }
}

}  // namespace ferry::compiler
