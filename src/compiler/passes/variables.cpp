// Lists the device's variables in the module's record, for the runtime to find, check and reset.
//
//   @n.device = global i32 5    @ferry_module = constant {..., [{@n.device, @five, 4, ...}]}
//
// A checked build also lists its literals, so that any other address that a kernel uses is known to
// be stray, and leaves a gap after each variable for an overrun to fall in. In a library's module,
// code takes each variable's address from the list, where the loader may put another module's.
#include "compiler/passes/records.hpp"

namespace ferry::compiler {
namespace {

void add_gap_after(GlobalVariable& variable) {
  constexpr std::uint64_t gap_bytes = 8192;
  Constant* const gap =
      Constant::getNullValue(ArrayType::get(Type::getInt8Ty(variable.getContext()), gap_bytes));
  variable.replaceInitializer(ConstantStruct::getAnon({variable.getInitializer(), gap}, true));
}

Constant* describe_variable(Records& records, GlobalVariable& variable, const Settings& settings) {
  // An access is then misaligned only if its offset within the variable is.
  variable.setAlignment(std::max(variable.getDataLayout().getPreferredAlign(&variable), Align(16)));
  const std::optional<VariableFacts> facts = facts_of(variable);
  if (!facts) {
    // Keep the literal's address significant, or the linker might overlap it with other constants.
    variable.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    return records.variable(variable, {"", Space::literal, {}, "", 0}, &variable, nullptr);
  }
  // The host may write to any device variable, even a constant, and a reset of the device does so.
  variable.setConstant(false);
  variable.setExternallyInitialized(true);
  if (isa<UndefValue>(variable.getInitializer()))
    variable.setInitializer(Constant::getNullValue(variable.getValueType()));
  Constant* const value = variable.getInitializer();
  const bool needs_copy = !value->isNullValue() && !settings.is_library_module;
  Constant* const record =
      records.variable(variable, *facts, &variable, needs_copy ? records.stored(value) : nullptr);
  if (settings.is_checked) add_gap_after(variable);
  return record;
}

}  // namespace

void list_variables(Module& module, const Settings& settings) {
  SmallVector<GlobalVariable*> variables;
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.isDeclaration() && !is_shared(variable) &&
        (settings.is_checked || facts_of(variable)))
      variables.push_back(&variable);
  }
  Records records(module);
  SmallVector<Constant*> items;
  for (GlobalVariable* const variable : variables)
    items.push_back(describe_variable(records, *variable, settings));
  Constant* const table = records.table(items, false);
  set_module_field(module, settings, ModuleField::variables, table);

  for (std::size_t i = 0; settings.is_library_module && i < variables.size(); ++i) {
    if (!facts_of(*variables[i])) continue;
    locate_in_each_function(*variables[i], [&](IRBuilder<>& builder) {
      return builder.CreateLoad(
          builder.getPtrTy(),
          builder.CreateConstGEP1_64(items[i]->getType(), table->getAggregateElement(0U), i));
    });
  }
}

}  // namespace ferry::compiler
