#pragma once

#include "compiler/passes/ir.hpp"

// Hooks are the calls by which a checked build tells the checker what it does. compiler/observe/
// inserts them. The other passes have to ignore them, so that a checked build computes the same
// results as a plain one.
namespace ferry::compiler {

/// The hook before each access: (address, bytes, traits, site). It returns the taint of what is
/// read.
constexpr const char* access_hook = "ferry_observe_access";

/// Returns whether the value is a call of a ferry_observe_* function. If a hook's last argument is
/// a null pointer, track_positions replaces that with the hook's site.
bool is_hook(const Value& value);

/// Emits a hook that runs only if `condition` holds, and whose result is `otherwise` if not.
/// finish_hooks adds the branch later, so that until then the control flow is that of a plain
/// build.
CallInst* call_if(IRBuilderBase& builder, Value* condition, StringRef name,
                  ArrayRef<Value*> arguments, Value* otherwise = nullptr);

struct Guard {
  Value* condition;
  Value* otherwise;
};

/// Returns the guard of a hook that call_if() made, or nullopt for any other call.
std::optional<Guard> guard_of(const CallInst& hook);

/// Returns whether this is the store or memset with which clang fills a variable at its declaration
/// in a checked build.
bool is_declaration_fill(const Instruction& instruction);

/// Whether the address is sure to be within some local variable, or a struct passed by value.
bool is_local(const Value* address);

/// Drops the hooks that have turned out to be needless, which would keep a local variable in
/// memory. Returns whether there was any.
bool drop_needless_hooks(Module& module);

}  // namespace ferry::compiler
