// name_symbols: the two sides may define functions with the same name and different bodies, so
// each device symbol gets a suffix. Without -rdc, a file's device code is self-contained, so all
// its symbols become local.
//
//   define linkonce_odr i32 @_Z4sidev()    define internal i32 @_Z4sidev.device()
//
// hide_local_symbols: makes local what had to stay external so that the host's side could find it.
#include "compiler/passes/symbols.hpp"

#include "compiler/passes/declarations.hpp"
#include "compiler/passes/ir.hpp"

namespace ferry::compiler {
namespace {

constexpr const char* device_suffix = ".device";
constexpr const char* local_kind = "ferry.local";
constexpr const char* weak_alias_kind = "ferry.weak_alias";

/// Clang makes a static kernel or variable external, under a longer name, for the host to find.
StringRef without_static_postfix(StringRef name) {
  return name.substr(0, std::min(name.rfind("__intern__"), name.rfind("__static__")));
}

void set_linkage(GlobalObject& symbol, bool was_static, const Settings& settings) {
  auto* const variable = dyn_cast<GlobalVariable>(&symbol);
  const bool is_known_to_host =
      variable ? facts_of(*variable) && !is_shared(*variable) : is_kernel(cast<Function>(symbol));
  const bool is_local = was_static || symbol.hasLocalLinkage() || !settings.is_relocatable ||
                        symbol.hasAvailableExternallyLinkage();
  if (is_local && is_known_to_host) {
    mark_local(symbol, variable && !was_static && symbol.hasExternalLinkage());
  } else if (is_local) {
    symbol.setLinkage(GlobalValue::InternalLinkage);
  } else if (is_known_to_host && symbol.hasLinkOnceLinkage()) {
    symbol.setLinkage(GlobalValue::WeakODRLinkage);
  }
}

}  // namespace

std::string device_symbol(StringRef name) {
  return (without_static_postfix(name) + device_suffix).str();
}

StringRef without_device_suffix(StringRef symbol) {
  symbol.consume_back(device_suffix);
  return symbol;
}

bool is_ferrys(const GlobalValue& symbol) {
  return symbol.getName().starts_with("ferry_") && !symbol.getName().ends_with(device_suffix);
}

void mark_local(GlobalObject& symbol, bool has_weak_alias) {
  symbol.setLinkage(GlobalValue::ExternalLinkage);
  symbol.setMetadata(local_kind, MDNode::get(symbol.getContext(), {}));
  if (has_weak_alias) symbol.setMetadata(weak_alias_kind, MDNode::get(symbol.getContext(), {}));
}

void take_linkage(GlobalObject& heir, GlobalObject& symbol) {
  heir.setLinkage(symbol.getLinkage());
  heir.setVisibility(symbol.getVisibility());
  heir.setMetadata(local_kind, symbol.getMetadata(local_kind));
  symbol.setMetadata(local_kind, nullptr);
  symbol.setLinkage(GlobalValue::InternalLinkage);
}

void name_symbols(Module& module, const Settings& settings) {
  for (GlobalObject* const symbol : to_vector(make_pointer_range(module.global_objects()))) {
    const StringRef name = symbol->getName();
    const bool is_declared = symbol->isDeclaration();
    if (name.starts_with("llvm.") || (is_declared && is_ferrys(*symbol)) ||
        is_builtin_index(*symbol))
      continue;
    symbol->setComdat(nullptr);
    if (!is_declared) set_linkage(*symbol, without_static_postfix(name) != name, settings);
    if (!symbol->hasLocalLinkage()) symbol->setVisibility(GlobalValue::HiddenVisibility);
    if (symbol->hasPrivateLinkage()) continue;
    // Code that clang emitted before the host's first use of a static variable refers to it by the
    // name without the postfix, so the two symbols have to be merged.
    const std::string new_name = device_symbol(name);
    GlobalValue* const twin = module.getNamedValue(new_name);
    if (twin && is_declared) {
      replace(*symbol, *twin);
      continue;
    }
    if (twin) replace(*twin, *symbol);
    symbol->setName(new_name);
  }
  module.getComdatSymbolTable().clear();
  run_llvm(module, settings, "globaldce");
}

void hide_local_symbols(Module& module, const Settings&) {
  // If the code generator drops the last use of a hidden thread-local declaration, it still emits
  // the symbol, but not as thread-local, and the linker refuses that. Default visibility avoids
  // this, and the definition hides the symbol anyway.
  for (GlobalVariable& variable : module.globals()) {
    if (variable.isDeclaration() && variable.isThreadLocal())
      variable.setVisibility(GlobalValue::DefaultVisibility);
  }
  for (GlobalObject& symbol : module.global_objects()) {
    if (!symbol.hasMetadata(local_kind) || symbol.isDeclaration()) continue;
    if (symbol.hasMetadata(weak_alias_kind)) {
      const std::string name = symbol.getName().str();
      symbol.setName(name + ".local");
      GlobalAlias::create(GlobalValue::WeakAnyLinkage, name, &symbol)
          ->setVisibility(symbol.getVisibility());
    }
    symbol.setLinkage(GlobalValue::InternalLinkage);
  }
}

}  // namespace ferry::compiler
