// refuse_unresolved: what is still undefined in the device's code is an error at the user's line.
// Clang lets some of it through, such as a host's constant that is computed when the program
// starts. A built-in function that Ferry lacks is refused only if a run comes to it.
//
//   load i32, ptr @_ZL5limit.device    a.cu:3:9: error: 'limit' is a variable of the host's
#include "compiler/passes/declarations.hpp"
#include "compiler/passes/ir.hpp"
#include "compiler/passes/symbols.hpp"

namespace ferry::compiler {
namespace {

/// Null if only the initial values of variables use it.
// NOLINTNEXTLINE(misc-no-recursion): as deep as a constant expression.
Instruction* first_use_of(Value& value) {
  Instruction* first = nullptr;
  // LLVM lists the latest use first.
  for (User* const user : value.users()) {
    auto* found = dyn_cast<Instruction>(user);
    if (isa<ConstantExpr>(user)) found = first_use_of(*user);
    if (found) first = found;
  }
  return first;
}

void refuse_intrinsic(Function& intrinsic) {
  for (CallInst* const site : calls_of(*intrinsic.getParent(), intrinsic.getName())) {
    refuse_when_run(*site, "this built-in function of clang's", intrinsic.getName());
    replace(*site, PoisonValue::get(site->getType()));
  }
}

void check_function(Function& function, const Settings& settings) {
  Instruction* const use = first_use_of(function);
  if (!use) return;
  if (function.isTargetIntrinsic()) return refuse_intrinsic(function);
  // A name without the device suffix is a function that Ferry's own code calls, and needs no check.
  if (without_device_suffix(function.getName()) == function.getName()) return;
  if (function.hasFnAttribute(from_system_header))
    refuse_at(*use, "'" + source_name(function) +
                        "' is a function of the host's, which device code cannot call");
  if (!settings.is_relocatable) {
    refuse_at(*use,
              "'" + source_name(function) + "' is not defined in this file" +
                  (settings.is_library_module ? "" : "; device code in another needs -rdc=true"));
  }
}

}  // namespace

void refuse_unresolved(Module& module, const Settings& settings) {
  for (Function& function : module) {
    if (function.isDeclaration()) check_function(function, settings);
  }
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.isDeclaration() || facts_of(variable) || is_builtin_index(variable)) continue;
    if (Instruction* const use = first_use_of(variable))
      refuse_at(*use, "'" + source_name(variable) +
                          "' is a variable of the host's, which device code cannot use");
  }
}

}  // namespace ferry::compiler
