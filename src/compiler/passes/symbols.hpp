#pragma once

#include <llvm/IR/GlobalObject.h>

#include <string>

// The names of the device's symbols in an object file.
namespace ferry::compiler {

/// Returns the name in the object file for a name that clang gave to a symbol of the device's side.
std::string device_symbol(llvm::StringRef name);
llvm::StringRef without_device_suffix(llvm::StringRef symbol);

/// Whether it is a function of sdk/cuda/device/ or of the CUDA runtime, which keep their names.
bool is_ferrys(const llvm::GlobalValue& symbol);

/// Keeps a symbol external until the two sides have been linked, and no longer. With
/// `has_weak_alias`, other files can still find it if they have none of their own.
void mark_local(llvm::GlobalObject& symbol, bool has_weak_alias = false);
/// Gives `heir` the linkage and visibility of `symbol`, and makes `symbol` internal.
void take_linkage(llvm::GlobalObject& heir, llvm::GlobalObject& symbol);

}  // namespace ferry::compiler
