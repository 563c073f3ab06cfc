#include "compiler/observe/unchecked.hpp"

#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/hooks.hpp"
#include "compiler/passes/records.hpp"
#include "compiler/passes/symbols.hpp"

namespace ferry::compiler {
namespace {

constexpr const char* unchecked_suffix = ".unchecked";

/// Returns whether an unchecked kernel could never reach checked code, which needs the checker. It
/// could do so through a function pointer or a call into another file.
bool is_self_contained(const Module& module) {
  return none_of(module, [](const Function& function) {
    return function.hasAddressTaken() ||
           (function.isDeclaration() &&
            without_device_suffix(function.getName()) != function.getName());
  });
}

void declare_variables(Module& copy) {
  for (GlobalVariable& variable : copy.globals()) {
    if (!facts_of(variable) || is_shared(variable)) continue;
    variable.setInitializer(nullptr);
    variable.setLinkage(GlobalValue::ExternalLinkage);
    variable.setConstant(false);
    variable.eraseMetadata(LLVMContext::MD_dbg);
  }
}

/// Renames the kernels' records in the unchecked copy, and makes its other symbols internal.
void rename_kernels(Module& copy, ArrayRef<std::string> kernels) {
  copy.getGlobalVariable(module_symbol)->eraseFromParent();
  for (GlobalObject& symbol : copy.global_objects()) {
    if (symbol.isDeclaration() || symbol.hasComdat() || symbol.hasAppendingLinkage()) continue;
    const bool is_kernel = is_contained(kernels, symbol.getName());
    symbol.setLinkage(is_kernel ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
    if (is_kernel) symbol.setName(symbol.getName() + unchecked_suffix);
  }
}

void point_to_copy(GlobalVariable& record) {
  GlobalVariable* const copy =
      record.getParent()->getNamedGlobal((record.getName() + unchecked_suffix).str());
  copy->setLinkage(GlobalValue::InternalLinkage);
  SmallVector<Constant*> fields;
  for (Value* const field : record.getInitializer()->operands())
    fields.push_back(cast<Constant>(field));
  fields.back() = copy;
  record.setInitializer(Records::record(fields));
}

}  // namespace

void compile_both_forms(Module& module, const Settings& settings, Pass* finish) {
  if (!is_self_contained(module)) return finish(module, settings);
  std::vector<std::string> kernels;
  for (const Function& function : module) {
    if (is_kernel(function)) kernels.push_back(function.getName().str());
  }
  std::unique_ptr<Module> copy = CloneModule(module);
  declare_variables(*copy);
  for (Instruction* const each : all(*copy)) {
    if (is_declaration_fill(*each)) each->eraseFromParent();
  }
  Settings plain = settings;
  plain.is_checked = false;
  finish(*copy, plain);
  rename_kernels(*copy, kernels);

  finish(module, settings);
  Linker::linkModules(module, std::move(copy));
  for (const std::string& name : kernels) point_to_copy(*module.getNamedGlobal(name));
}

}  // namespace ferry::compiler
