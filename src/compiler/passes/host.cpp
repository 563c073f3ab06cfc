// Connects the host's side to the device's. Clang lists each kernel's stub and each variable's
// shadow with the device's name for it. That list becomes a table of ferry_sim::Shadow, which a
// constructor hands to the runtime. A managed variable is one that both sides share.
//
//   @entry = {@__device_stub__k, @"k"}    @shadows = [{@__device_stub__k, @k.device}]
//   load i32, ptr @managed                load i32, ptr @managed.device
#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/records.hpp"
#include "compiler/passes/symbols.hpp"

namespace ferry::compiler {
namespace {

GlobalVariable* declare_device_symbol(Module& module, StringRef name) {
  GlobalVariable* const symbol =
      module.getOrInsertGlobal(device_symbol(name), Type::getInt8Ty(module.getContext()));
  symbol->setLinkage(GlobalValue::ExternalWeakLinkage);
  return symbol;
}

/// Takes clang's list out of the module.
MapVector<GlobalObject*, GlobalVariable*> take_offload_entries(Module& module) {
  constexpr unsigned address_field = 4;
  constexpr unsigned name_field = 5;
  if (NamedMDNode* const names = module.getNamedMetadata("llvm.offloading.symbols"))
    names->eraseFromParent();
  MapVector<GlobalObject*, GlobalVariable*> pairs;
  for (GlobalVariable* const entry : to_vector(make_pointer_range(module.globals()))) {
    if (entry->getSection() != "llvm_offload_entries") continue;
    const auto* const name =
        cast<GlobalVariable>(entry->getInitializer()->getAggregateElement(name_field));
    pairs[cast<GlobalObject>(entry->getInitializer()->getAggregateElement(address_field))] =
        declare_device_symbol(module,
                              cast<ConstantDataArray>(name->getInitializer())->getAsCString());
    entry->eraseFromParent();
  }
  return pairs;
}

void prepare_stub(Function& stub, const GlobalVariable& kernel, const Settings& settings) {
  if (stub.isDeclaration()) return;
  // The stub gets no debug information, so that a launch is reported at the caller's line, and a
  // breakpoint in the kernel stops only in device code.
  stripDebugInfo(stub);
  stub.removeFnAttr(Attribute::SanitizeThread);
  if (settings.is_for_debugger) {
    stub.removeFnAttr(Attribute::OptimizeNone);
    stub.removeFnAttr(Attribute::NoInline);
    stub.addFnAttr(Attribute::AlwaysInline);
  }
  // Each file has its own instance of a template, which uses that file's variables.
  if (!settings.is_relocatable && stub.isWeakForLinker()) {
    stub.setComdat(nullptr);
    return mark_local(stub, true);
  }
  // A plain C++ file knows the stub by the kernel's name, as under nvcc.
  const StringRef name = without_device_suffix(kernel.getName());
  if (stub.hasExternalLinkage() && !stub.getParent()->getNamedValue(name))
    GlobalAlias::create(name, &stub);
}

/// Returns whether host and device use one copy of the variable. They do for managed variables, and
/// for const ones, which the host may read.
bool is_on_both_sides(const VariableFacts& facts) {
  return facts.space == Space::managed || (facts.element.is_const && facts.space < Space::literal);
}

void prepare_shadow(GlobalVariable& shadow, const Settings& settings) {
  if (shadow.isDeclaration()) return;
  if (isa<UndefValue>(shadow.getInitializer()))
    shadow.setInitializer(Constant::getNullValue(shadow.getValueType()));
  if (settings.is_relocatable || shadow.hasLocalLinkage()) return;
  shadow.setComdat(nullptr);
  mark_local(shadow, shadow.hasExternalLinkage());
}

void call_runtime_as(Module& module, StringRef clangs_name, StringRef ferrys_name) {
  if (Function* const function = module.getFunction(clangs_name))
    replace(*function,
            *cast<Function>(
                module.getOrInsertFunction(ferrys_name, function->getFunctionType()).getCallee()));
}

Function* add_call_of(Module& module, StringRef name, ArrayRef<Value*> arguments) {
  IRBuilder<> builder(module.getContext());
  Function* const caller = Function::Create(FunctionType::get(builder.getVoidTy(), false),
                                            GlobalValue::InternalLinkage, name + ".call", module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", caller));
  call(builder, name, arguments);
  builder.CreateRetVoid();
  return caller;
}

}  // namespace

void connect_host(Module& module, const Settings& settings) {
  const MapVector<GlobalObject*, GlobalVariable*> pairs = take_offload_entries(module);
  SmallVector<Constant*> items;
  for (const auto& [host, device] : pairs) {
    if (auto* const stub = dyn_cast<Function>(host)) prepare_stub(*stub, *device, settings);
    items.push_back(Records::record({host, device}));
  }
  // After the checker has started, and before any of the program's own constructors.
  constexpr int priority = 102;
  Constant* const record =
      module.getOrInsertGlobal(module_symbol, Type::getInt8Ty(module.getContext()));
  Constant* const shadows = Records(module).table(items);
  appendToGlobalCtors(
      module,
      add_call_of(module, "ferry_register_module",
                  {record, shadows->getAggregateElement(0U), shadows->getAggregateElement(1U)}),
      priority);
  appendToGlobalDtors(module, add_call_of(module, "ferry_unregister_module", {record}), priority);

  for (GlobalVariable* const variable : to_vector(make_pointer_range(module.globals()))) {
    const std::optional<VariableFacts> facts = facts_of(*variable);
    if (is_builtin_index(*variable)) {
      // A __host__ __device__ function may name it in a branch that the host never takes.
      variable->setInitializer(Constant::getNullValue(variable->getValueType()));
      variable->setLinkage(GlobalValue::PrivateLinkage);
    } else if (facts && is_on_both_sides(*facts)) {
      GlobalVariable* const listed = pairs.lookup(variable);
      replace(*variable, listed ? *listed : *declare_device_symbol(module, variable->getName()));
    } else if (facts) {
      prepare_shadow(*variable, settings);
    }
  }
  call_runtime_as(module, "cudaLaunchKernel", "ferry_cudaLaunchKernel");
  call_runtime_as(module, "__cudaPopCallConfiguration", "ferry_pop_configuration");
}

}  // namespace ferry::compiler
