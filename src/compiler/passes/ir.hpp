#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/passes.hpp"

// Helpers for reading and changing IR, which several passes share.
namespace ferry::compiler {

// Nearly every name in the passes is LLVM's.
using namespace llvm;

/// Returns the instructions of one kind, as a list that stays valid while a pass changes the code.
template <class Kind = Instruction>
SmallVector<Kind*, 0> all(Function& function) {
  SmallVector<Kind*, 0> found;
  for (Instruction& instruction : instructions(function)) {
    if (auto* const one = dyn_cast<Kind>(&instruction)) found.push_back(one);
  }
  return found;
}

template <class Kind = Instruction>
SmallVector<Kind*, 0> all(Module& module) {
  SmallVector<Kind*, 0> found;
  for (Function& function : module) found.append(all<Kind>(function));
  return found;
}

/// The direct calls of the function of this name.
SmallVector<CallInst*, 0> calls_of(Module& module, StringRef name);
bool is_call_of(const Value& value, StringRef name);
Intrinsic::ID intrinsic_of(const Value& value);

/// Emits a call of a function of sdk/cuda/device/, and declares the function if need be.
CallInst* call(IRBuilderBase& builder, StringRef name, ArrayRef<Value*> arguments = {},
               Type* result = nullptr);

void replace(Instruction& old, Value* replacement);
/// Gives `replacement` the name and the uses of `old`, which is deleted.
void replace(GlobalValue& old, GlobalValue& replacement);

/// Replaces the instruction with a constant if it can be folded. Returns the constant or the
/// instruction.
Value* folded(Instruction& instruction);

/// The functions whose code uses the variable.
SetVector<Function*> users_of(GlobalVariable& variable);
/// In each function that uses the variable, replaces it with an address that `locate` computes at
/// the function's start.
void locate_in_each_function(GlobalVariable& variable, function_ref<Value*(IRBuilder<>&)> locate);

/// Runs passes of LLVM's, named as for `opt`.
void run_llvm(Module& module, const Settings& settings, const char* pipeline);
void run_llvm(Function& function, const Settings& settings, const char* pipeline);

/// Brings in what the module uses of a file that is built from sdk/cuda/device/bitcode/.
void link_bitcode(Module& module, const Settings& settings, const char* name);

/// Returns whether the address is in memory through which the program's threads cannot communicate:
/// a local variable, a built-in index such as threadIdx, a launch's arguments, or the registers
/// that a warp's matrices pass through.
bool is_threads_own(const Value* address);
bool is_builtin_index(const GlobalValue& variable);

/// Whether this computes a float, where a GPU would round, flush or make a NaN. Loads, casts and
/// copies keep the bits.
bool is_float_arithmetic(const Value& value);

/// Exempts the instruction from -ftz, since inline PTX says for itself what is flushed.
void keep_subnormals(Instruction& instruction);

/// These functions, and all that they may call within the module.
SetVector<Function*> reachable_from(ArrayRef<Function*> functions);
bool calls_itself(Function& function);

/// Throws a Refusal that starts with the user's line, and then lists the calls from a kernel to it.
[[noreturn]] void refuse_at(Instruction& instruction, const Twine& problem);
[[noreturn]] void refuse_at(const Function& function, const Twine& problem);
/// Returns the instruction's line, or for code in a system header, the line of a call that leads to
/// it. Returns null if there is neither.
const DILocation* users_line_of(Instruction& instruction);
/// Inserts a call before the instruction that ends the run, with a message that names the user's
/// line and the feature that Ferry lacks.
CallInst* refuse_when_run(Instruction& instruction, const Twine& feature, const Twine& name);

/// A symbol's name in the source, for a message.
std::string source_name(const GlobalValue& symbol);

}  // namespace ferry::compiler
