#pragma once

#include <llvm/ADT/StringMap.h>

#include "compiler/passes/declarations.hpp"
#include "compiler/passes/ir.hpp"

namespace ferry::compiler {

/// Emits the records of executor/abi.hpp as constants. It uses LLVM's anonymous structs, which have
/// the same layout as a C++ struct with members of the same types.
class Records {
 public:
  explicit Records(Module& module) : module_(module) {}

  template <class Number>
  Constant* number(Number value) const {
    return ConstantInt::get(IntegerType::get(module_.getContext(), 8 * sizeof value),
                            static_cast<std::uint64_t>(value), std::is_signed_v<Number>);
  }
  Constant* null() const {
    return ConstantPointerNull::get(PointerType::get(module_.getContext(), 0));
  }
  static Constant* record(ArrayRef<Constant*> fields) { return ConstantStruct::getAnon(fields); }

  /// A new global that holds the value.
  GlobalVariable* stored(Constant* value, bool is_constant = true) const;
  Constant* text(StringRef bytes);
  /// A ferry_sim::Table of items that all have one type.
  Constant* table(ArrayRef<Constant*> items, bool is_constant = true) const;
  Constant* element(const ElementFacts& facts);
  /// A pointer to a ferry_sim::Location.
  Constant* location(StringRef file, unsigned line, unsigned column = 0,
                     Constant* caller = nullptr);
  /// A ferry_sim::Variable. `address` and `initial_value` may be null.
  Constant* variable(const GlobalVariable& variable, const VariableFacts& facts, Constant* address,
                     Constant* initial_value);

 private:
  Module& module_;
  StringMap<Constant*> texts_;
};

std::uint64_t bytes_of(const GlobalVariable& variable);

ferry_sim::Instructions instructions_of(const Settings& settings);

/// The name of a translation unit's ferry_sim::Module.
constexpr const char* module_symbol = "ferry_module";

/// set_module_field() sets one of these in the ferry_sim::Module, which it creates if need be.
enum class ModuleField { kernels, variables };
void set_module_field(Module& module, const Settings& settings, ModuleField field, Constant* table);

}  // namespace ferry::compiler
