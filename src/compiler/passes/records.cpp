#include "compiler/passes/records.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/passes/symbols.hpp"

namespace ferry::compiler {

GlobalVariable* Records::stored(Constant* value, bool is_constant) const {
  return new GlobalVariable(module_, value->getType(), is_constant, GlobalValue::PrivateLinkage,
                            value, "ferry.record");
}

Constant* Records::text(StringRef bytes) {
  Constant*& known = texts_[bytes];
  if (!known) known = stored(ConstantDataArray::getString(module_.getContext(), bytes));
  return known;
}

Constant* Records::table(ArrayRef<Constant*> items, bool is_constant) const {
  if (items.empty()) return record({null(), number(items.size())});
  Constant* const array =
      ConstantArray::get(ArrayType::get(items[0]->getType(), items.size()), items);
  return record({stored(array, is_constant), number(items.size())});
}

Constant* Records::element(const ElementFacts& facts) {
  return record({text(facts.type), number(facts.bytes), number(facts.alignment), number(facts.kind),
                 number(facts.is_const), number(facts.is_scalar)});
}

Constant* Records::location(StringRef file, unsigned line, unsigned column, Constant* caller) {
  const auto units = module_.debug_compile_units();
  return stored(record({text(units.empty() ? "" : (*units.begin())->getDirectory()), text(file),
                        number(line), number(column), caller ? caller : null()}));
}

Constant* Records::variable(const GlobalVariable& variable, const VariableFacts& facts,
                            Constant* address, Constant* initial_value) {
  return record({address ? address : null(), initial_value ? initial_value : null(),
                 number(bytes_of(variable)), text(without_device_suffix(variable.getName())),
                 text(facts.name), facts.line != 0 ? location(facts.file, facts.line) : null(),
                 number(facts.space), element(facts.element)});
}

std::uint64_t bytes_of(const GlobalVariable& variable) {
  Type* const type = variable.getValueType();
  return type->isSized() ? variable.getDataLayout().getTypeAllocSize(type).getFixedValue() : 0;
}

ferry_sim::Instructions instructions_of(const Settings& settings) {
  using enum ferry_sim::Instructions;
  if (!settings.target->getTargetTriple().isX86()) return baseline;
  const MCSubtargetInfo& processor = *settings.target->getMCSubtargetInfo();
  return processor.checkFeatures("+avx512vl") ? avx512
         : processor.checkFeatures("+avx2")   ? avx2
                                              : baseline;
}

void set_module_field(Module& module, const Settings& settings, ModuleField field,
                      Constant* table) {
  GlobalVariable* record = module.getGlobalVariable(module_symbol);
  if (!record) {
    const Records records(module);
    record = records.stored(Records::record(
        {records.table({}), records.table({}), records.number(instructions_of(settings))}));
    record->setName(module_symbol);
    record->setLinkage(GlobalValue::ExternalLinkage);
    record->setDSOLocal(false);
    if (!settings.is_library_module) mark_local(*record);
  }
  SmallVector<Constant*> fields;
  while (Constant* const next =
             record->getInitializer()->getAggregateElement(static_cast<unsigned>(fields.size())))
    fields.push_back(next);
  fields[static_cast<std::size_t>(field)] = table;
  record->setInitializer(Records::record(fields));
}

}  // namespace ferry::compiler
